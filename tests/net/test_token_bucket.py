from p2pwild.net.token_bucket import Rate, TokenBucket


def test_a_burst_is_allowed_and_then_the_rate():
    bucket = TokenBucket(Rate(2, 3))
    assert [bucket.take(100) for _ in range(5)] == [True, True, True, False, False]
    assert [bucket.take(now) for now in (100.25, 100.5, 100.5)] == [False, True, False]


def test_a_long_rest_earns_one_burst_and_no_more():
    bucket = TokenBucket(Rate(2, 3))
    bucket.take(0)
    assert (bucket.is_full(0.25), bucket.is_full(0.5)) == (False, True)
    assert sum(bucket.take(3_600) for _ in range(10)) == 3


def test_borrowing_says_how_long_the_debt_takes_to_pay():
    bucket = TokenBucket(Rate(2, 3))
    assert [bucket.borrow(5, 3), bucket.borrow(5, 4), bucket.borrow(6)] == [0, 2, 1.5]


def test_work_charged_afterwards_must_be_paid_off_first():
    bucket = TokenBucket(Rate(2, 3))
    assert bucket.has_token(10)
    bucket.charge(6)
    assert (bucket.has_token(11.5), bucket.has_token(12)) == (False, True)


def test_a_clock_that_goes_back_neither_gives_nor_takes_tokens():
    bucket = TokenBucket(Rate(2, 3))
    bucket.take(100)
    assert sum(bucket.take(1) for _ in range(10)) == 2
