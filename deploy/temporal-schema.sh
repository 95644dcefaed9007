#!/bin/sh
# Creates Temporal's two databases, and brings their schemas up to date. Safe to run at every start.
set -eu

for pair in temporal:temporal temporal_visibility:visibility; do
  tool="temporal-sql-tool --plugin postgres12 --ep $POSTGRES_SEEDS -p 5432 -u council --db ${pair%:*}"
  $tool create
  $tool setup-schema -v 0.0
  $tool update-schema -d "/etc/temporal/schema/postgresql/v12/${pair#*:}/versioned"
done
