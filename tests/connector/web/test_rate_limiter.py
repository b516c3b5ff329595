"""The count of each sender's requests within a minute."""

from lector.connector.web.rate_limiter import RateLimiter


def test_each_sender_s_minute_starts_with_their_first_request():
    times_s = iter([0, 30, 59, 60, 60, 90])
    limiter = RateLimiter(lambda: next(times_s))
    asked = [("ann", 1), ("bob", 5), ("ann", 2), ("ann", 1), ("bob", 1), ("bob", 1)]
    assert [limiter.count(*one) for one in asked] == [1, 5, 3, 1, 6, 1]
