import pytest

from sts.lexicons.ppdb import load_paraphrases


@pytest.mark.real
def test_paraphrases_are_symmetric_and_exclude_the_word_itself():
    paraphrases = load_paraphrases()
    assert "amongst" in paraphrases["among"]
    for word in list(paraphrases)[::50]:
        assert word not in paraphrases[word]
        assert all(word in paraphrases[other] for other in paraphrases[word])
