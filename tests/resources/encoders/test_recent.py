from sts.resources.encoders.recent import Recent


def test_keeps_the_last_request_whole_and_drops_the_least_recent():
    recent, asked = Recent(2, len), []

    def compute(keys):
        asked.append("".join(keys))
        return {key: key.upper() for key in keys}

    assert recent.get("abca", compute) == list("ABCA")
    for request in ("abc", "ad", "ab"):
        recent.get(request, compute)
    assert asked == ["abc", "d", "b"]
