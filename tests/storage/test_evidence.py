from termloom.api.knowledge_base import KnowledgeBase
from termloom.web.backend.browsing import get_concept
from tests.storage.helpers import build_kb_from_texts


def test_source_limit_applies_to_repeated_definitions(tmp_path):
    repeated = [f"Gout is a disease that affects joints. This is page {number}." for number in range(4)]
    with KnowledgeBase(build_kb_from_texts(tmp_path, *repeated, "Gout is a form of arthritis.")) as knowledge_base:
        full_entry, limited_entry = get_concept(knowledge_base, "gout"), get_concept(knowledge_base, "gout", 2)
    assert [item.key for item in limited_entry.definitions] == [item.key for item in full_entry.definitions]
    assert [sum(bool(item.source) for item in entry.definitions) for entry in (full_entry, limited_entry)] == [5, 3]
    assert all(item.sources for item in limited_entry.properties) and limited_entry.figure == full_entry.figure
