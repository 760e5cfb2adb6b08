
# This chart has no values. Rules go to the lockstep chart.
