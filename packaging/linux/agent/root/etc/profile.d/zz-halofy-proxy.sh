# Keeps coding agents' requests for Halofy's gateway away from a proxy. Its name has it read after files that set one.
if [ -n "${HTTPS_PROXY-}${https_proxy-}${HTTP_PROXY-}${http_proxy-}${ALL_PROXY-}${all_proxy-}" ]; then
	# Programs differ in which case they prefer, so each list starts as the other.
	: "${NO_PROXY:=${no_proxy-}}" "${no_proxy:=$NO_PROXY}"
	case ,$NO_PROXY, in ,\*, | *[,\ ]127.0.0.1[,\ ]*) ;; *) NO_PROXY=${NO_PROXY:+$NO_PROXY,}127.0.0.1 ;; esac
	case ,$no_proxy, in ,\*, | *[,\ ]127.0.0.1[,\ ]*) ;; *) no_proxy=${no_proxy:+$no_proxy,}127.0.0.1 ;; esac
	export NO_PROXY no_proxy
fi
