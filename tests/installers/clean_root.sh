#!/bin/bash
# Proves the last commit in two fresh Debian roots, as a user who is not root but has sudo. Run it as root, on Debian.
#   1. Both README commands, from a clone. Then `cmake --install`, with the clone deleted.
#   2. The .deb, in a root that never held a compiler.
# The roots get this machine's micromamba, since Debian 12 has no llama.cpp.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=installers/packages.sh
. installers/packages.sh

# In a mount namespace of its own, so that nothing is mounted in the roots when they are deleted.
if [ $# = 0 ]; then
    apt_install debootstrap xvfb xdotool
    work=$(mktemp -d)
    trap 'rm -rf --one-file-system "$work"' EXIT
    unshare --mount "$PWD/tests/installers/clean_root.sh" "$work"
    exit
fi
work=$1

# as_analyst ROOT COMMANDS
as_analyst() {
    local passed
    mapfile -t passed < <(env | grep '^HF_HUB_')
    chroot --userspec=analyst:analyst "$work/$1" env -i HOME=/home/analyst USER=analyst LANG=C.UTF-8 \
        PATH=/usr/local/bin:/usr/bin:/bin TWINBENCH_PORTS=none SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt \
        PIP_CERT=/etc/ssl/certs/ca-certificates.crt "${passed[@]}" bash -ec "cd; $2"
}

# opens_window ROOT COMMAND
opens_window() {
    local window
    as_analyst "$1" "DISPLAY=$DISPLAY exec $2" &
    window=$(timeout 120 xdotool search --sync --onlyvisible --name Twinbench | head -1)
    kill "$(xdotool getwindowpid "$window")"
    wait $! || true
}

# sweeps_and_exports ROOT PROGRAM
sweeps_and_exports() {
    as_analyst "$1" "$2 run -o default.twinbench; $2 export default.twinbench --chart decode -o decode.png"
    [ -s "$work/$1/home/analyst/decode.png" ]
    opens_window "$1" "$2"
}

debootstrap --variant=minbase --include=sudo,ca-certificates bookworm "$work/source" >/dev/null
cp /etc/hosts "$work/source/etc/"
cp -r /usr/local/share/ca-certificates "$work/source/usr/local/share/"
cp "$(command -v micromamba)" "$work/source/usr/local/bin/"
chroot "$work/source" sh -ec 'update-ca-certificates; useradd -m analyst'
echo 'analyst ALL=(ALL) NOPASSWD: ALL' >"$work/source/etc/sudoers.d/analyst"
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$work/source/usr/sbin/policy-rc.d"
cp -a "$work/source" "$work/package"
for root in source package; do
    for folder in dev proc sys; do
        mount --rbind "/$folder" "$work/$root/$folder"
    done
done

exec 3< <(exec Xvfb -displayfd 1 -nolisten tcp)
screen=$!
trap 'kill $screen' EXIT
read -r -u 3 number
export DISPLAY=:$number

git clone -q "file://$PWD" "$work/source/home/analyst/twinbench"
chroot "$work/source" chown -R analyst: /home/analyst
as_analyst source 'twinbench/installers/bootstrap.sh --version'
opens_window source twinbench/installers/bootstrap.sh
as_analyst source 'twinbench/installers/bootstrap.sh test'
as_analyst source 'cmake --install twinbench/build --prefix .local
    sudo apt-get install -y -qq --no-install-recommends dpkg-dev file
    cpack --config twinbench/build/CPackConfig.cmake -B packages
    rm -rf twinbench'
sweeps_and_exports source .local/bin/twinbench

cp "$work"/source/home/analyst/packages/*.deb "$work/package/tmp/twinbench.deb"
as_analyst package 'sudo apt-get update -qq
    sudo apt-get install -y -qq --no-install-recommends /tmp/twinbench.deb
    micromamba create -y -q -p ~/.cache/twinbench/llama.cpp -c conda-forge "llama.cpp=*=cpu*"'
sweeps_and_exports package twinbench
say "The README's commands, the installed program and the package all work in a clean root."
