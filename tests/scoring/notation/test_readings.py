"""Random numbers against readings that are made here, without the product's grammar."""

from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from tests.scoring.notation.helpers import MODES, errors

NAMES = "영일이삼사오육칠팔구"


def below_ten_thousand(value):
    places = zip(f"{value:04}", ("천", "백", "십", ""), strict=True)
    return "".join(("" if d == "1" and place else NAMES[int(d)]) + place for d, place in places if d != "0")


def read(value, group=below_ten_thousand):
    parts = (value // 10**8, "억"), (value // 10**4 % 10**4, "만"), (value % 10**4, "")
    return " ".join(group(count) + place for count, place in parts if count)


amounts = st.lists(st.sampled_from("000123456789"), min_size=1, max_size=10).map("".join).map(int).filter(bool)
formats = st.sampled_from(["{}".format, "{:,}".format, lambda value: read(value, str)])
groups = st.lists(st.text("0123456789", min_size=2, max_size=6), min_size=3, max_size=4)
modes = st.sampled_from(MODES)


@settings(max_examples=300)
@given(amounts, formats, formats | st.just(read), modes)
def test_an_amount_equals_itself_however_it_is_written(value, one, other, mode):
    assert errors(f"총 {one(value)}원입니다", f"총 {other(value)} 원입니다", numbers=True, **mode) == 0


@given(amounts, amounts, formats)
def test_an_amount_never_equals_the_reading_of_another(value, other, write):
    assert (errors(f"{write(value)}원", f"{read(other)} 원", numbers=True) > 0) == (value != other)


@settings(max_examples=200)
@given(groups, st.sampled_from(["-", " ", ", "]), st.sampled_from(["", " ", "에 ", " 다시 "]), st.data(), modes)
def test_a_phone_number_equals_itself_however_it_is_grouped(groups, separator, pause, data, mode):
    names = data.draw(st.sampled_from(["0123456789", NAMES, "공일이삼사오륙칠팔구"]))
    said = pause.join("".join(names[int(digit)] for digit in group) for group in groups)
    assert errors(f"번호는 {separator.join(groups)}요", f"번호는 {said}요", numbers=True, **mode) == 0


@settings(max_examples=300)
@given(amounts, formats, st.data())
def test_digits_cost_no_more_than_hangul_against_a_misheard_reading(value, write, data):
    said = f"요금은{read(value).replace(' ', '')}원이고요"
    heard = list(said)
    for at in data.draw(st.lists(st.integers(0, len(said) - 1), max_size=3)):
        heard[at] = data.draw(st.sampled_from(["", "어", "일", "십", f"{said[at]}이"]))
    cost = Levenshtein.distance(said, "".join(heard))
    assert errors(f"요금은 {write(value)}원이고요", "".join(heard), numbers=True) <= cost
    assert errors("".join(heard), f"요금은 {write(value)}원이고요", numbers=True) <= cost
