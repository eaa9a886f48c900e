# Eleven measures of shared words, none of which needs a download.
groups: [weighted_overlap, rouge]
