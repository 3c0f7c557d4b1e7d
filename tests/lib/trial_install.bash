# trial_install BUILD DESTDIR: meson install, through links to the build. That keeps the build's own
# install log, from which ninja uninstall works, and leaves no file of root's there.
trial_install() {
    local links=$2.build
    mkdir -p "$links"/meson-{logs,private}
    cp "$1"/meson-private/*.dat "$links/meson-private"
    cp "$1/tacho" "$links"
    find "$1/" -mindepth 1 -maxdepth 1 -type d ! -name 'meson-*' -exec ln -s {} "$links" \;
    meson install -C "$links" --no-rebuild --quiet --destdir "$2"
}
