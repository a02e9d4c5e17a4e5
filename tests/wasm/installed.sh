# shellcheck shell=sh
# Sourced by the tests of the npm package. It installs the tarball in their scratch folder, as a user
# would, and sets $installed.
# shellcheck source=tests/support/tap.sh
. "$(dirname "$0")/../support/tap.sh"

export npm_config_cache="$scratch/npm-cache" npm_config_update_notifier=false
export DENO_NO_UPDATE_CHECK=1 DENO_DIR="$scratch/deno" NO_COLOR=1
echo '{"type": "module"}' >package.json
if ! npm install --silent --offline --no-audit "$build_root"/npm/fftgen-*.tgz; then
    echo "Bail out! the package cannot be installed"
    exit 1
fi
export installed="$scratch/node_modules/fftgen"
