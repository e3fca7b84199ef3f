from tickhall.conformance.screen import ClientScreen


def shown(*reads):
    screen = ClientScreen(4, 10, print)
    for data in reads:
        screen.feed(data)
    return [row.rstrip() for row in screen.rows]


def test_a_deleted_line_goes_even_if_the_one_below_was_never_drawn():
    assert shown(b"one\x1b[H\x1b[M") == ["", "", "", ""]


def test_sequences_that_pyte_does_not_expect_leave_no_mark():
    data = b"\x1b]P1e5b200a\x1b[?4mb"
    assert {shown(data[:cut], data[cut:])[0] for cut in range(len(data))} == {"ab"}


def test_erasing_spares_what_it_should():
    rows = b"one\r\ntwo\r\nsix\x1b[2;2H"
    assert shown(rows + b"\x1b[J") == ["one", "t", "", ""]
    assert shown(rows + b"\x1b[1J") == ["", "  o", "six", ""]
    assert shown(rows + b"\x1b[2J") == ["", "", "", ""]
    assert shown(rows + b"\x1b[3J") == ["one", "two", "six", ""]


def test_an_erased_cell_looks_like_a_space_written_in_the_same_colour():
    (screen := ClientScreen(2, 4, print)).feed(b"\x1b[44m\x1b[2J \x1b[P \x1b[41m\x1b[2;4H ")
    blue, red = screen.looks[0][0], screen.looks[1][3]
    assert screen.looks == [blue * 4, blue * 3 + red]
    assert len({blue, red, " "}) == 3
