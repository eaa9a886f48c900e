# The eleven features that Shareghi (2013) keeps of fourteen; features.drop=[] gives them all.
groups: [lemma, string, rouge, wordnet, roget, esa]
drop: [jaro_winkler, longest_common_substring, monge_elkan]
