#!/usr/bin/env bash
# fake_benchmark.sh STOCK_SCRIPT TANDEM_SCRIPT: runs the script of the side that it is on.
# $run counts the runs of that side, from 1. The order of the sides is noted in the file `order`.
set -eu
side=stock script=$1
[[ -z ${TANDEM_CACHE_KEY-} ]] || side=tandem script=$2
echo "$side" >>order
run=$(grep -c "$side" order) bash -c "$script"
