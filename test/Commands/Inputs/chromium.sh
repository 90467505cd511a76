#!/usr/bin/env bash
# Headless Chromium without a network.
# It reserves far more address space than it uses, so it cannot start under a cap on that.
ulimit -S -v hard
flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
  --disable-background-networking --disable-component-update
  --host-resolver-rules='MAP * ~NOTFOUND')
((EUID != 0)) || flags+=(--no-sandbox)
exec timeout 300 chromium "${flags[@]}" "$@"
