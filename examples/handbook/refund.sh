#!/bin/sh
# Stands in for a payment system. The arguments come as one JSON object, which
# ramify has checked against the schema.
printf '%s\n' "$(cat)" >>refunds.log || exit 1
echo "Paid, with receipt number $(grep -c '' refunds.log)."
