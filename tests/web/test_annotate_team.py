"""Several people's copies: disputes, settling, progress and the export."""

import json
import random

import pytest
from annotating import ScriptedLinker, Tab, exported, write
from commands import succeeds

from enelink.corpus.brat import read_standoff
from enelink.corpus.reading import read_annotated
from enelink.corpus.team import notes
from enelink.corpus.team.copies import offer
from enelink.web.annotate import views
from enelink.web.annotate.edits import Answer, Edit, Put
from enelink.web.annotate.project import Project

TEXT = "ドイツとパリと名古屋"
SPANS = "T1\tCountry 0 3\tドイツ\nT2\tCity 4 6\tパリ\nT3\tCity 7 10\t名古屋\n"
LINK = "N1\tReference T3 WikipediaTitle:名古屋市\t名古屋市\n"
TITLES = ("ドイツ", "パリ", "名古屋市")


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "corpus", {"a.txt": TEXT})


def titles(folder, name="a"):
    return [title for _, title in exported(folder)[0][name]]


def stats(folder):
    return json.loads(succeeds("corpus", "stats", folder, "--format", "json").stdout)


def ann_lines(folder):
    """The brat export's notes and relations, with each id that they refer to replaced by what it is."""
    out = folder.parent / f"out{len(list(folder.parent.iterdir()))}"
    succeeds("corpus", "convert", folder, "--format", "brat", "--out", out)
    standoff = read_standoff(out / "a.ann")
    names = {span.id: TEXT[span.start : span.end] for span in standoff.spans}
    names |= {r.id: f"link of {names[span.id]}" for span in standoff.spans for r in span.references}
    lines = [line.replace(":", " ").split() for line in standoff.others]
    assert len({line[0] for line in lines}) == len(lines)
    names |= {line[0]: line[1] for line in lines}
    return sorted(" ".join(names.get(word, word) for word in line[1:]) for line in lines)


@pytest.mark.parametrize("given", [{}, {"a.ann": SPANS}])
def test_what_somebody_has_not_reached_is_no_dispute(folder, kb, given):
    Tab(write(folder, given), kb, "A").answer(*TITLES)
    second = Tab(folder, kb, "B").answer(None)
    assert exported(folder) == (
        {"a": [("ドイツ", "?"), ("パリ", "パリ"), ("名古屋", "名古屋市")]},
        f"enelink: {folder}: 1 dispute is open\n",
    )
    second.save(reset=[second.mentions[0]["id"]])
    assert (titles(folder), stats(folder)["disputes"]) == ([*TITLES], 0)


def test_a_mention_is_disputed_by_who_finished_without_it_or_drew_other_bounds(folder, kb):
    first = Tab(folder, kb, "A").answer(*TITLES)
    first.save(put=[{"id": "T9", "type": "Person", "fragments": [[3, 4]], "link": {}}])
    second = Tab(folder, kb, "B")
    second.put(2, fragments=[[7, 9]], link={})
    assert titles(folder) == ["ドイツ", None, "パリ", "?", "?"]
    second.answer("ドイツ", "パリ")
    assert titles(folder) == ["ドイツ", "?", "パリ", "?", "?"]


def test_an_imported_link_is_a_persons_answer_once_they_confirm_it(folder, kb):
    write(folder, {"a.ann": SPANS + LINK})
    first, second = Tab(folder, kb, "A").answer("ドイツ"), Tab(folder, kb, "B").answer("ドイツ")
    second.link(2, "名古屋駅")
    assert (titles(folder)[2], stats(folder)["agreement"][0]["mentions"]) == ("名古屋駅", 1)
    first.put(2)
    figures = stats(folder)
    assert (titles(folder)[2], figures["disputes"]) == ("?", 1)
    apart = succeeds("corpus", "agreement", *folder.glob("annotators/*"), "--format", "json").stdout
    for pair in (figures["agreement"][0], json.loads(apart)[0]):
        assert (pair["mentions"], pair["agreed"]) == (2, 1)


@pytest.mark.parametrize("people", ["AB", "BA"])
def test_a_type_that_is_never_linked_can_be_disputed(folder, kb, people):
    Tab(folder, kb, people[0]).put(2, type="Facility_Part")
    Tab(folder, kb, people[1]).put(2, type="Station", link={"title": "名古屋駅"})
    [annotated] = read_annotated([folder])
    assert (annotated.document.mentions[0].type, annotated.unanswered, annotated.disputes) == (None, {0}, 1)
    Tab(folder, kb, "settled").put(0, type="Facility_Part")
    assert stats(folder)["disputes"] == 0


def test_mentions_that_share_a_span_are_told_apart(folder, kb):
    write(folder, {"a.ann": "T1\tCity 7 10\t名古屋\nT2\tStation 7 10\t名古屋\n"})
    Tab(folder, kb, "A").answer("名古屋市", "名古屋駅")
    Tab(folder, kb, "B").answer("名古屋市", None)
    assert (titles(folder), stats(folder)["agreement"][0]["mentions"]) == (["名古屋市", "?"], 2)


def test_answers_follow_after_settling_and_one_that_contradicts_it_is_reported(folder, kb):
    first, second = Tab(folder, kb, "A").answer("ドイツ"), Tab(folder, kb, "B").answer("ドイツ語")
    Tab(folder, kb, "settled").answer("ドイツ語")
    second.link(1, "パリ")
    assert exported(folder) == ({"a": [("ドイツ", "ドイツ語"), ("パリ", "パリ")]}, "")
    second.link(1, None)
    first.link(0, None)
    assert titles(folder) == ["ドイツ語", None]
    assert "1 dispute is open" in exported(folder)[1]
    settler = Tab(folder, kb, "settled")
    assert settler.mentions[0]["disputed"]
    settler.put(0)
    assert exported(folder)[1] == ""


def test_notes_and_relations_of_all_copies_stay_attached(folder, kb):
    shared = "R1\tNear Arg1:T2 Arg2:T3\t\n#1\tAnnotatorNotes N1\t出典\n#2\tAnnotatorNotes R1\t要確認\n"
    write(folder, {"a.ann": SPANS + LINK + shared})
    Tab(folder, kb, "A").put(1, fragments=[[3, 6]], link={})
    Tab(folder, kb, "B").answer("ドイツ", "パリ", "名古屋駅")
    Tab(folder, kb, "A").put(2)
    for person in "AB":
        with (folder / "annotators" / person / "a.ann").open("a", encoding="utf-8") as file:
            file.write(f"#3\tAnnotatorNotes T1\t{person}\n")
    assert "AnnotatorNotes 名古屋 出典" in ann_lines(folder)
    settler = Tab(folder, kb, "settled")
    assert settler.save(remove=[m["id"] for m in settler.mentions if m["start"] == 4]).is_success
    settler.link(1, "パリ")
    settler.link(3, "名古屋駅")
    assert ann_lines(folder) == [
        "AnnotatorNotes Near 要確認",
        "AnnotatorNotes link of 名古屋 出典",
        "AnnotatorNotes ドイツ A",
        "AnnotatorNotes ドイツ B",
        "Near Arg1 とパリ Arg2 名古屋",
    ]
    settler.save(remove=[settler.mentions[0]["id"]])
    assert "notes and relations of deleted mentions are left out: 2" in exported(folder)[1]


def test_lines_that_refer_to_later_ones_or_to_each_other_are_kept(folder):
    lines = [
        "#1\tNote E1\tメモ",
        "E1\tMeet:T1 With:E2",
        "E2\tMeet:T2 With:E1",
        "*\tAlias T1 T2",
        "*\tAlias T2 T3",
    ]
    copy = offer(read_standoff(write(folder, {"a.ann": SPANS + "\n".join(lines)}) / "a.ann"))
    merged, lost = notes.with_notes(copy, [copy, copy])
    assert (sorted(merged.notes), lost) == (sorted(lines), 0)


def test_answers_follow_a_document_that_is_renamed_or_moves_down_its_file(folder, kb):
    write(folder, {"b.jsonl": '{"text": "パリ"}\n'})
    Tab(folder, kb, "A").answer("ドイツ")
    Tab(folder, kb, "A", "b/1").answer("パリ")
    (folder / "a.txt").rename(folder / "c.txt")
    write(folder, {"b.jsonl": '{"text": "日本"}\n{"text": "パリ"}\n'})
    Tab(folder, kb, "A", "c").link(1, None)
    Tab(folder, kb, "B", "c").answer("ドイツ")
    Tab(folder, kb, "A", "b/1").answer("日本")
    answers = [[m.title for m in annotated.document.mentions] for annotated in read_annotated([folder])]
    assert answers == [["日本"], ["パリ"], ["ドイツ", None]]
    assert (stats(folder)["agreement"][0]["agreed"], exported(folder)[1]) == (1, "")


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda folder: (folder / "c.txt").write_bytes("東京へ行く".encode("cp932")), "c.txt"),
        (lambda folder: write(folder, {"b.txt": "パリへ"}), "another text"),
        (lambda folder: (folder / "b.txt").unlink(), "b.ann is left out"),
        (lambda folder: (folder / "annotators/C/b.ann").unlink(), "C holds no answers"),
        (lambda folder: (folder / "annotators/C/b.txt").unlink(), "cannot read"),
    ],
    ids=["Shift_JIS", "edited", "deleted", "only copy deleted", "half a copy deleted"],
)
def test_one_bad_file_does_not_hold_back_the_rest(folder, kb, harm, message):
    write(folder, {"b.txt": "パリ"})
    for person, name in ("Aa", "Ba", "Cb"):
        Tab(folder, kb, person, name).answer("パリ")
    harm(folder)
    answers, said = exported(folder)
    assert (answers["a"], message in said) == ([("ドイツ", "パリ")], True)
    assert message in succeeds("corpus", "stats", folder).stderr
    assert json.loads(succeeds("corpus", "agreement", folder, "--format", "json").stdout)[0]["agreed"] == 1


def test_an_earlier_export_is_not_replaced_by_nothing(folder, kb):
    Tab(folder, kb).answer("ドイツ")
    out = write(folder.parent, {"gold.jsonl": "earlier", "corpus/a.txt": "パリ"}) / "gold.jsonl"
    with pytest.raises(AssertionError, match="none of the documents"):
        succeeds("corpus", "convert", folder, "--format", "jsonl", "--out", out)
    assert out.read_text() == "earlier"


def test_each_persons_progress_is_on_the_page_and_in_the_statistics(folder, kb):
    write(folder, {"b.txt": "名前のない文。", "c.txt": "パリ"})
    Tab(folder, kb, "A").answer(*TITLES)
    Tab(folder, kb, "A", "b").save(read_to_end=True)
    client = Tab(folder, kb, "B").answer(None).client
    rows = client.get("/api/progress", params={"annotator": "A"}).json()
    assert [(row["open"], row["finished"]) for row in rows] == [(0, True), (0, True), (None, False)]
    assert client.get("/api/team").json() == {
        "people": [
            {"person": "A", "finished": 2, "answered": 3},
            {"person": "B", "finished": 0, "answered": 1},
        ],
        "disputes": 1,
    }
    assert stats(folder)["progress"] == [
        {"annotator": "A", "begun": 2, "finished": 2, "answered": 3, "open": 0},
        {"annotator": "B", "begun": 1, "finished": 0, "answered": 1, "open": 2},
    ]
    assert "A          2 of 3" in succeeds("corpus", "stats", folder).stdout


def test_blind_work_is_finished_only_when_the_person_says_so(folder, kb):
    Tab(folder, kb, "A").answer(*TITLES)
    Tab(folder, kb).answer("ドイツ")
    blind = Tab(folder, kb, blind=True).answer("ドイツ")
    assert (len(blind.mentions), titles(folder)) == (1, [*TITLES])
    blind.save(read_to_end=True)
    assert titles(folder) == ["ドイツ", "?", "?"]


def _answer(mention):
    return (
        mention["start"],
        mention["end"],
        mention["type"],
        mention["link"] and (mention["link"]["title"] or "NIL"),
    )


def _random_edit(chance, screen):
    """An edit, and what its person should then see: each id's answer, and whether it is reached."""
    shown = {
        m["id"]: (_answer(m), m["state"] != "not reached")
        for m in screen["mentions"]
        if m["state"] != "removed"
    }
    id_, action = chance.choice([*shown] or [None]), chance.choice("LLLLTRDA")
    if id_ is None or action == "A":
        id_, action, start = f"T{screen['next_number']}", "A", chance.randrange(len(TEXT))
        end, type_, title = start + 1, "Person", None
    else:
        start, end, type_, title = shown[id_][0]
    if action == "D":
        referred = any(m["referred"] for m in screen["mentions"] if m["id"] == id_)
        return (
            (Edit(), shown)
            if referred
            else (Edit(remove=[id_]), {k: v for k, v in shown.items() if k != id_})
        )
    title = chance.choice(["ドイツ", "パリ", "NIL"]) if action in "LA" else title
    type_ = chance.choice(["City", "Station", "Date"]) if action == "T" else type_
    start = chance.randrange(max(0, start - 1), end) if action == "R" else start
    if action in "RA" and any(answer[:2] == (start, end) for answer, _ in shown.values()):
        return Edit(), shown
    link = title and Answer(None if title == "NIL" else title)
    answer = start, end, type_, None if type_ == "Date" else title
    return Edit([Put(id_, type_, [(start, end)], link)]), shown | {id_: (answer, True)}


@pytest.mark.parametrize("seed", range(8))
def test_after_any_edits_the_screens_the_files_and_the_export_agree(folder, kb, seed):
    chance, people = random.Random(seed), ["A", "B", "C"]
    imported = SPANS + "T4\tStation 7 10\t名古屋\n" + LINK + "#1\tAnnotatorNotes N1\t出典\n"
    write(folder, {"a.ann": imported} if seed % 2 else {})
    project = Project(folder, ScriptedLinker(kb))
    given = {_answer(m) for m in views.document(project, "settled", "a")["mentions"]}
    for step in range(30):
        person = chance.choice(people + ["settled"] * (step > 15))
        screen = views.document(project, person, "a")
        edit, expected = _random_edit(chance, screen)
        project.save(person, "a", screen["version"], [edit])

        project = Project(folder, ScriptedLinker(kb))
        screens = {p: views.document(project, p, "a")["mentions"] for p in [*people, "settled"]}
        settling = screens.pop("settled")
        own = [m for m in screens.get(person, settling) if m["state"] != "removed"]
        assert {m["id"]: (_answer(m), m["state"] != "not reached") for m in own} == expected

        on_disk = read_standoff(folder / "annotators" / person / "a.ann").spans
        written = [m for m in own if m["state"] != "not reached" or seed % 2 or person == "settled"]
        assert [(s.start, s.end, s.type, s.link and (s.link.title or "NIL")) for s in on_disk] == [
            *map(_answer, written)
        ]

        [export] = read_annotated([folder])
        answers = [
            (m.start, m.end, m.type or "Entity", None if index in export.unanswered else m.title or "NIL")
            for index, m in enumerate(export.document.mentions)
        ]
        assert answers == [_answer(m) for m in settling if m["state"] != "removed"]
        assert export.disputes == sum(m["disputed"] for m in settling)

        # No answer disappears: it is exported, or shown in a dispute, or was overruled in settling.
        overruled = {place[:2] for place in project.stored("settled", "a").copy.decisions}
        decided = {
            (p, _answer(m)) for p in people for m in screens[p] if m["state"] != "not reached" and m["link"]
        }
        in_disputes = {
            (o["person"], _answer(m | o)) for m in settling if m["disputed"] for o in m.get("opinions", ())
        }
        for who, answer in decided:
            assert answer in answers or (who, answer) in in_disputes or answer[:2] in overruled
        # None is made up, and none is exported against somebody's own answer at that span.
        for answer in answers:
            if answer[3] and answer[:2] not in overruled:
                rivals = {a for _, a in decided if a[:2] == answer[:2]}
                is_shared = seed % 2 and answer[:2] == (7, 10)
                assert answer in rivals | given and (is_shared or rivals <= {answer})
