"""Print random learned links of a knowledge base, each beside its sentence, for a reader to judge.

    termloom taxonomy --kb KB
    python benchmarks/tools/sample_links.py KB --seed 1

They are drawn from the direct links that nobody has decided. The method and the confidence are left out, so that they
cannot sway the reader.
"""

import argparse
import random

from termloom import learned_links


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kb")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()
    if (page := learned_links(options.kb, limit=None)) is None:
        parser.error("run `termloom taxonomy` first")
    links = sorted(page.links, key=lambda link: (link.term, link.parent))
    for number, link in enumerate(random.Random(options.seed).sample(links, min(options.count, len(links))), 1):
        print(f"L{number}. {link.term} IS A {link.parent}")
        for source in link.evidence[:1]:
            print(f"    {' '.join(source.sentence.split())}")


if __name__ == "__main__":
    main()
