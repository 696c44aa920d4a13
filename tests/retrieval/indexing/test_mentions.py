from itertools import pairwise

import pytest
from hypothesis import given, settings, strategies as st


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Allergic asthma is common.", ["allergic asthma"]),
        ("HEADACHES AND FEVERS", ["headache", "fever"]),
        ("Menieres disease, or Ménière disease", ["Ménière's disease"] * 2),
        ("She has anaemia.", ["anemia"]),
        ("Type II Gaucher's disease is rare.", ["Gaucher disease type 2"]),
        ("Stenosis, aortic", ["aortic stenosis"]),
        ("A weak pump leads to heart\r\nfailure, which is serious.", ["heart failure"]),
        ("It strains the heart. Failure follows.", []),
        ("Pre-eclampsia is watched for.", []),
        ("The biopsy needle is thin.", []),
        ("Rod-cone dystrophy begins with the rods.", []),
        ("Cardiovascular disease is common.", ["disease"]),
        ("Breast and ovarian cancer run in families.", ["breast cancer", "ovarian cancer"]),
        ("Damage to the liver and breast cancer are unrelated.", ["breast cancer"]),
        ("Hepatitis A or B can be prevented.", ["hepatitis A", "hepatitis B"]),
        ("A 9q deletion is rare.", ["chromosome 9q microdeletion syndrome"]),
        ("Birt-Hogg-Dub syndrome is rare.", ["Birt-Hogg-Dubé syndrome"]),
        ("Fever, anemia, and gout syndrome is rare.", ["fever-anemia-gout syndrome"]),
        ("Fever, anemia, and gout are common.", ["fever", "anemia", "gout"]),
        ("Ataxia, type 2F is rare.", ["axonal ataxia type 2F"]),
        ("Small cell cancer of the liver is rare.", ["liver small cell cancer"]),
        ("Spastic ataxia type 4 is rare.", ["hereditary spastic ataxia 4"]),
        ("Glimmerov type 3 is rare.", ["Glimmerov disease type 3"]),
        ("Myoclonus-ataxia is rare.", ["myoclonic ataxia"]),
        ("Recessive ichthyosis is not X-linked recessive ichthyosis.", ["autosomal recessive ichthyosis"]),
        ("Apparent mineralocorticoid excess is rare.", ["apparent mineralocorticoid excess syndrome"]),
        ("Axonal ataxia with brittle red hair is rare.", ["AABRH syndrome"]),
        ("It causes gout-like pain.", []),
        ("A liver tumor was found.", ["liver cancer"]),
        ("A benign liver tumor was found.", []),
    ],
)
def test_names(find_labels, text, labels):
    assert find_labels(text) == labels


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Mitral stenosis (MS) is slow. MS tires people.", ["mitral stenosis"] * 3),
        ("MS (mitral stenosis) is slow.", ["mitral stenosis"] * 2),
        ("Mass spectrometry (MS) is a method. MS is quick.", []),
        ("Ask MS Jones.", []),
        ("Acute lymphoblastic leukemia (ALL) is rare. All is well.", ["acute lymphoblastic leukemia"] * 2),
        ("Axonal ataxia and broken red hair (AABRH) is rare.", ["AABRH syndrome"] * 2),
        ("NFIB is inherited.", ["neurofibromatosis"]),
        ("The NFIB and TSC1 genes are large.", []),
        ("A gene called NFIB is large.", []),
    ],
)
def test_abbreviations(find_labels, text, labels):
    assert find_labels(text) == labels


def test_neighbours_choose_the_sense_of_a_homonym(find_labels):
    assert find_labels("A mood disorder such as depression")[-1] == "clinical depression"
    assert find_labels("A skull fracture can leave a depression.")[-1] == "bone depression"


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("No asthma, gout or fever.", ["-asthma", "-gout", "-fever"]),
        ("She does not have asthma; she has gout.", ["-asthma", "gout"]),
        ("He denies headache and reports fever.", ["-headache", "fever"]),
        ("The scan didn't show any evidence of liver cancer.", ["-liver cancer"]),
        ("No signs or symptoms of gout were noted.", ["-gout"]),
        ("There is no evidence to suggest gout.", ["-gout"]),
        ("Tuberculosis was ruled out.", ["-tuberculosis"]),
        ("The tuberculosis test was negative.", ["-tuberculosis"]),
        ("No breast or ovarian cancer.", ["-breast cancer", "-ovarian cancer"]),
        ("He remains cancer-free.", ["-cancer"]),
        ("Neg for gout. Cough w/o fever.", ["-gout", "-fever"]),
        ("There is no cure for asthma.", ["asthma"]),
        ("Without treatment, asthma gets worse.", ["asthma"]),
        ("Headache, with or without fever, is common.", ["headache", "fever"]),
        ("This does not mean that you will not get cancer.", ["cancer"]),
        ("Most carriers have no symptoms of hepatitis B.", ["hepatitis B"]),
        ("It is not a serious headache.", ["headache"]),
        ("Germs that cause tuberculosis are not found here.", ["tuberculosis"]),
        ("You should not get a needle biopsy.", ["needle biopsy"]),
        ("Gout is not seen as often now.", ["gout"]),
        ("It causes not only fever but also gout.", ["fever", "gout"]),
    ],
)
def test_negation(find_labels, text, labels):
    assert find_labels(text) == labels


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Possible gout. She has a fever.", ["?gout", "fever"]),
        ("Tuberculosis cannot be ruled out.", ["?tuberculosis"]),
        ("Tuberculosis has not been excluded.", ["?tuberculosis"]),
        ("Rule out gout or tuberculosis.", ["?gout", "?tuberculosis"]),
        ("Gout is suspected, and asthma is unlikely.", ["?gout", "?asthma"]),
        ("People with asthma may have headaches.", ["asthma", "?headache"]),
        ("Tests show whether you have anemia.", ["?anemia"]),
        ("Possible inflammation of the liver.", ["?hepatitis"]),
        ("There are many possible causes of gout.", ["gout"]),
        ("Treat it as soon as possible, as gout is likely to return.", ["gout"]),
        ("It may be that there is no fever.", ["-fever"]),
    ],
)
def test_hedges(find_labels, text, labels):
    assert find_labels(text) == labels


def test_a_concept_is_hedged_until_a_mention_affirms_it(indexer):
    concepts = indexer.index("Possible gout or asthma. She has gout, and no fever.").concepts
    assert {item.label: item.hedged for item in concepts} == {"gout": False, "asthma": True, "fever": False}


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("The scan shows inflammation of the pancreas.", ["pancreatitis"]),
        ("Pancreatic inflammation hurts.", ["pancreatitis"]),
        ("Stones cause the pancreas to become inflamed.", ["pancreatitis"]),
        ("Alcohol can inflame the pancreas.", ["pancreatitis"]),
        ("There is inflammation in the tail of the pancreas.", ["pancreatitis"]),
        ("The pancreas was swollen, with marked inflammation.", ["pancreatitis"]),
        ("The pancreas and liver were inflamed.", ["pancreatitis", "hepatitis"]),
        ("The pancreas is not inflamed.", ["-pancreatitis"]),
        ("There was no inflammation of the pancreas.", ["-pancreatitis"]),
        ("Inflammation of the liver can harm the pancreas.", ["hepatitis"]),
        ("The scan showed inflammation. The pancreas was large.", []),
        ("inflammation near pancreas", ["?pancreatitis"]),
        ("Pancreas: mild inflammation.", ["?pancreatitis"]),
        ("A scan of the pancreas shows inflammation.", ["?pancreatitis"]),
        ("Alcohol harms the liver, causing inflammation.", ["?hepatitis"]),
        ("There is no inflammation around the pancreas.", ["-pancreatitis"]),
        ("The liver makes proteins during inflammation.", []),
        ("The pancreas is fine, but there is inflammation elsewhere.", []),
        ("Inflammation can harm the pancreas.", []),
        ("An infection of the lungs is common.", []),
        ("Inflammation of the lining of the lungs hurts.", []),
        ("Inflammation of the stoma hurts.", []),
        ("It is a cancer that starts in the liver.", ["liver cancer", "cancer"]),
        ("The cancer is found in the liver.", ["cancer"]),
        ("She has heart problems.", ["heart disease"]),
        ("It depends on the condition of your heart.", []),
        ("There is a tumor in the liver.", []),
    ],
)
def test_implied_concepts(find_labels, text, labels):
    assert find_labels(text) == labels


_WORDS = (
    "no not without or and the of in is inflamed inflammation pancreas liver cancer breast hepatitis A B type 2 MS ALL "
    "possible suspected near with axonal ataxia brittle red hair w/o "
    "gene benign free negative test ( ) , . : - \n \n\n mitral stenosis depression 50% rod-cone dystrophy"
)
_TEXTS = st.lists(st.sampled_from(_WORDS.split(" ")) | st.text(max_size=4), max_size=25).map(" ".join)


@settings(max_examples=400)
@given(_TEXTS)
def test_any_text_gives_valid_offsets_and_scores(indexer, text):
    indexed = indexer.index(text)
    assert all(text[mention.start : mention.end] == mention.text != "" for mention in indexed.mentions)
    explicit_mentions = [mention for mention in indexed.mentions if mention.how != "implied"]
    assert all(first.end <= second.start for first, second in pairwise(explicit_mentions))
    scores = [concept.score for concept in indexed.concepts]
    assert scores == sorted(scores, reverse=True)
    assert scores[:1] in ([], [100]) and all(score >= 0 for score in scores)
    assert all(concept.mentions for concept in indexed.concepts)
