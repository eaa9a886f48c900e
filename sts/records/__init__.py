"""Links records that describe the same thing, by combining a comparison of each of their fields."""

# A score is five times the probability that two records are the same. From this one they are.
THRESHOLD = 2.5
# From this score, a pair that falls short is doubtful.
DOUBTFUL_FROM = 1.0
