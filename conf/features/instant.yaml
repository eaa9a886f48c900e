# Static token vectors in compiled kernels, which need no download.
groups: [static]
passage_length: 128
