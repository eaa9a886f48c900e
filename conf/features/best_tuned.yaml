# Two encoders and a large tuned cross-encoder, with the rules of fast. Training needs torch.
groups:
  [embedding, soft_alignment, embedding_mpnet, soft_alignment_mpnet, weighted_overlap, length,
   details, symbols, tuned]
respell: true
passage_length: 128
