# Invites each person, once, to sign in to Halofy. Scripts, scp and rsync never get this far.
case $- in
*i*) if [ -t 0 ] && [ -t 1 ] && [ -x /usr/bin/halofy-agent ]; then /usr/bin/halofy-agent invite || true; fi ;;
esac
