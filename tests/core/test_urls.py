import pytest
from hypothesis import given, strategies as st

from termloom.core.urls import remove_url_secrets


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://ann:hunter2@example.org/gout", "https://example.org/gout"),
        ("HTTPS://ann:p@ss@example.org:8443/gout", "HTTPS://example.org:8443/gout"),
        ("https://ann:p/s#s?@example.org/gout", "https://example.org/gout"),
        ("ann:hunter2@example.org/gout", "example.org/gout"),
        ("https://example.org/a?token=x&id=7#causes", "https://example.org/a?id=7#causes"),
        ("https://example.org/a?id=7&API_KEY=x&authCode=y", "https://example.org/a?id=7"),
        ("https://example.org/a?%74oken=x", "https://example.org/a"),
        ("https://example.org/a;jsessionid=x?page=2", "https://example.org/a?page=2"),
        ("https://example.org/a#access_token=x", "https://example.org/a"),
        ("https://example.org/a?X-Amz-Signature=x&X-Amz-Credential=y", "https://example.org/a"),
        ("https://example.org/a?code=Zx81LmQ0pTr7Vb3NcK5d", "https://example.org/a"),
        ("https://example.org/a?url=https%3A%2F%2Fann%3Ax%40example.org%2F", "https://example.org/a"),
    ],
)
def test_secrets_are_removed(url, expected):
    assert remove_url_secrets(url) == expected


@pytest.mark.parametrize(
    "url",
    [
        "https://example.org:8443/@clinic/gout?author=lee&keyword=pain&code=E11.9#signs",
        "https://example.org/drug?setid=0b0be196-0c62-461c-94f4-9a35339b4501",
        "https://example.org/a?title=Type_2_Diabetes_Mellitus&&contact=ann@example.org",
        "http://[::1]:8080/a@b",
        "doi:10.1000/182",
    ],
)
def test_url_without_secrets_is_unchanged(url):
    assert remove_url_secrets(url) == url


@given(st.text("abc:@%.-_!$", max_size=12), st.lists(st.sampled_from(["id=1", "token=SECRET", "pwd=SECRET", "x"])))
def test_no_secret_survives_in_any_position(password, parameters):
    url = remove_url_secrets(f"https://ann:SECRET{password}@example.org/a?{'&'.join(parameters)}")
    assert "SECRET" not in url and url.startswith("https://example.org/a")
    assert url.count("id=1") == parameters.count("id=1")
