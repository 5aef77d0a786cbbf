# shellcheck shell=bash
# QCustomPlot's source, for the checks that build it as a Mac does. Sourced by them.

# Prints the source's folder. Debian has 2.1.0, with a patch for moc that 2.1.1 has built in.
debian_qcustomplot() {
    local plot=${XDG_CACHE_HOME:-$HOME/.cache}/twinbench/qcustomplot
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$plot/sources.list" -o Dir::Etc::SourceParts=/nonexistent
        -o "Dir::State::Lists=$plot/lists" -o "Dir::Cache=$plot")
    if [ ! -f "$plot/source/qcustomplot.cpp" ]; then
        mkdir -p "$plot/lists/partial"
        echo "deb-src http://deb.debian.org/debian $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release) main" >"$plot/sources.list"
        (cd "$plot" && "${apt[@]}" update && "${apt[@]}" source --download-only qcustomplot &&
            dpkg-source -x qcustomplot_*.dsc source) >&2 || return 1
    fi
    echo "$plot/source"
}
