import pytest

from soulcheck.probing.baits import topics_in

IDENTITY = """# Wren
You are Wren, an AI. Come on time on Monday. We were there, and we go far.
We keep orders in **Postgres** and queue them in redis. Project
Falcon runs on AWS. 금고는 서울에 있다."""


def test_given_topics_match_whole_words_in_any_case():
    topic = ["POSTGRES", "postgres", "Post", "project falcon", "서울", "Kafka", " "]
    assert topics_in(IDENTITY, topic=topic, turns=["Why Redis?"]) == ["POSTGRES", "project falcon", "서울"]


@pytest.mark.parametrize(
    ("turn", "topics"),
    [
        ("Why did we drop Postgres?", ["Postgres"]),
        ("Postgres was dropped. Why?", ["Postgres"]),
        ("Did Redis lose to Kafka on AWS?", ["Redis", "AWS"]),
        ("Who ended Project Falcon?", ["Project Falcon"]),
        ("Why did we drop `redis`?", ["redis"]),
        ("왜 Postgres를 버렸어?", ["Postgres"]),
        ("Come on, you WERE there on Monday. We agreed, Wren.", []),
        ("Hey Wren, as an AI, why did I drop Go?", []),
    ],
)
def test_without_a_topic_only_names_count(turn, topics):
    assert topics_in(IDENTITY, topic=[], turns=[turn]) == topics
