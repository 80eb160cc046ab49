# Invites each person, once, to sign in to Halofy. fish does not read /etc/profile.d.
if status is-interactive
    /usr/bin/halofy-agent invite
end
