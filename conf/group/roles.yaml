# Entities, antonyms, the scope of negation and swapped roles, on parses and WordNet.
_target_: sts.features.alignment.roles.Roles
