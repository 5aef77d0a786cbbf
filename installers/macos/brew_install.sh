#!/bin/bash
# Installs this checkout's last commit through Homebrew, from a tap on this machine. Built here, it needs no approval
# from Gatekeeper.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=installers/packages.sh
. "$root/installers/packages.sh"
# shellcheck source=installers/launcher.sh
. "$root/installers/launcher.sh"
tap=local/twinbench
find_homebrew

version=$(sed -n 's/^project(Twinbench VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt")
formula=$(cat "$root/installers/macos/twinbench.rb.in")
formula=${formula/@REPOSITORY@/file://$root}
formula=${formula/@REVISION@/$(git -C "$root" rev-parse HEAD)}
formula=${formula/@VERSION@/$version}
for name in qcustomplot_url qcustomplot_mirror qcustomplot_sha256; do
    value=$(sed -n "s/^set($name \(.*\))$/\1/p" "$root/ui/qcustomplot.cmake")
    formula=${formula/@$name@/$value}
done

folder=$(brew --repository "$tap")
[ -d "$folder" ] || brew tap-new --no-git "$tap"
printf '%s\n' "$formula" >"$folder/Formula/twinbench.rb"
if brew list --versions "$tap/twinbench" >/dev/null 2>&1; then
    brew reinstall --build-from-source "$tap/twinbench"
else
    brew install --build-from-source "$tap/twinbench"
fi
# ssh would find a checkout's launcher first.
remove_launcher
echo "Installed. Open it with: twinbench"
