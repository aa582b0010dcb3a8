from likewire_services.app.cli.common.tables import say_table


def test_text_is_set_left_and_numbers_right(capsys):
    say_table(("Name", "Count", "Share", "Note"), [("a", 1200, 0.5, ""), ("火星探査", "?", 12.0, "wide")])
    assert capsys.readouterr().out.splitlines() == [
        "Name      Count   Share  Note",
        "a         1,200   0.500",
        "火星探査      ?  12.000  wide",
    ]


def test_a_cell_stays_text_on_one_line(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "20")
    long = "word " * 500 + "end"
    say_table(["Title"], [["[bold]a[/bold] [/] :rocket:"], ["\x1b[2Jb\x07\u202e"], ["two\nlines"], [long]])
    expected = ["Title", "[bold]a[/bold] [/] :rocket:", "\ufffd[2Jb\ufffd\ufffd", "two lines", long]
    assert capsys.readouterr().out.splitlines() == expected


def test_a_table_with_no_rows_has_its_header(capsys):
    say_table(("", "id", "name"), [])
    assert capsys.readouterr().out.split() == ["id", "name"]
