# A tuned transformer alone, as the other groups know only English. Training needs the torch extra.
groups: [tuned]
passage_length: 80
