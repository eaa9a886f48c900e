# SemRel 2024: relatedness in 11 languages. One without training pairs learns from all others.
name: semrel
train: [semrel-train]
test: [semrel]
protocol: per_set
