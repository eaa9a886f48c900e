import pytest

from experiments.thesis_gap import DiceLemmas, ScriptRouge

# Section 4.2 of the thesis gives the features of this pair.
EXAMPLE = [("A woman and man are dancing in the rain.", "A man and woman are dancing in rain.")]


def test_rouge_as_in_the_script_gives_the_worked_example():
    [values] = ScriptRouge(keep_stop_words=False, exponent=1.2).transform(EXAMPLE)
    assert values[:3] == pytest.approx([1.0, 0.33, 0.58], abs=0.005)


@pytest.mark.real
def test_lemma_overlap_by_dice_gives_the_worked_example():
    assert DiceLemmas().transform(EXAMPLE).item() == pytest.approx(0.94, abs=0.005)
