# Cosine of the vectors from an embeddings endpoint. It needs a model's name, and endpoint=URL.
_target_: sts.features.served.embedding.EndpointEmbedding
model: ""
name: endpoint
prompt: ""
dimensions: null
max_characters: null
training_data: null
