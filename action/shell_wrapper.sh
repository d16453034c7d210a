#!/bin/sh
# Installed as `sh` and `bash`. Starts the real shell of that name with wheelmill's library preloaded.
# The wrappers' directory leaves PATH, so the step itself never sees them.
wrappers=${0%/*}
PATH=:$PATH:
while [ "${PATH#*:"$wrappers":}" != "$PATH" ]; do PATH=${PATH%%:"$wrappers":*}:${PATH#*:"$wrappers":}; done
PATH=${PATH#:}
PATH=${PATH%:}

# It goes last, because a sanitizer's runtime must be preloaded first.
export LD_PRELOAD="${LD_PRELOAD:+$LD_PRELOAD:}${wrappers%/*}/libexec/wheelmill/libwheelmill-hook.so"
exec "${0##*/}" "$@"
