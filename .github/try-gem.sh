#!/bin/sh
# Installs the platform gem in pkg/, and traces a copy of the example with it.
set -eu

home=$(mktemp -d)
gem install --local --no-document --install-dir "$home" pkg/*.gem
cp -R examples/checkout "$home/app"
cd "$home/app"
GEM_HOME=$home "$home/bin/codebase-index-flow" flow POST /checkouts | grep CheckoutWorker
