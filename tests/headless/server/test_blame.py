from decisis.headless.server.blame import naming_arguments


def test_an_error_stays_short_however_it_quotes_a_long_value():
    status = "word " * 60_000
    said = naming_arguments(f"{status.replace(' ', '_')!r} is no status; use pending.", {"status": status})
    assert len(said) < 2100 and "is no status; use pending." in said
