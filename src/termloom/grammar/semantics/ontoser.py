"""A reading's OntoSeR: the body of its molecule, before and after C_i has named the roles."""

from itertools import count

from termloom.grammar.derivations import Composition, build_molecule
from termloom.grammar.forest import ChartReading
from termloom.grammar.molecules import OPEN_ROLE
from termloom.grammar.parser import ChartAnalysis


def format_ontoser(analysis: ChartAnalysis, reading: ChartReading) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the atoms of `reading`, a reading of `analysis`, before and after C_i has named the roles.

    A role that is distributed over conjuncts can differ among them; the first is shown.
    """
    composition = Composition(reading.build_trees()[0])
    body = build_molecule(composition.cat, composition.head, composition.leaves, composition).body
    owners = [leaf for leaf in composition.leaves for _ in leaf.entry.molecule.body]
    roles = {
        link.owner: analysis.ranker.choose_role(link, heads[0], dependents[0])
        for link, heads, dependents in reading.list_bound_links()
        if link.attribute == OPEN_ROLE
    }
    numbers, before, after = count(1), [], []
    for atom, owner in zip(body, owners, strict=True):
        if atom.attribute != OPEN_ROLE:
            before.append(str(atom))
            after.append(str(atom))
            continue
        variable = f"{OPEN_ROLE}{next(numbers)}"
        for atoms, role in ((before, variable), (after, roles.get(owner) or variable)):
            atoms += [f"{role}.isa={owner.lemma}"] if owner.entry.pos == "-" else []
            atoms.append(str(atom._replace(attribute=role)))
    return tuple(before), tuple(after)
