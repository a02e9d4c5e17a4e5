#!/bin/sh
# The npm package and its two pages, in headless Chromium.
# shellcheck source=tests/wasm/installed.sh
. "$(dirname "$0")/installed.sh"

chromium=$(command -v chromium || command -v chromium-browser || command -v google-chrome)
if [ -z "$chromium" ]; then
    tap_missing browser "Chromium is not installed" "the package in a browser"
    tap_finish
fi
deno run -A "$source_root/bindings/web/test/package_driver.js" "$installed" "$chromium"
