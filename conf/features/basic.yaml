# Weighted word overlap, ROUGE and contrasts found by rule, none of which needs a download.
groups: [weighted_overlap, details, rouge]
