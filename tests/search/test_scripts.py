"""A word is found in any script, however people type it."""

import unicodedata

import recovery
from extractors.terms import terms
from tests.builders import record, save

SAID = {
    "दुकान के लिए स्थानीय डेटाबेस चुना गया।": ["डेटाबेस", "स्थानीय डेटाबेस"],
    "দোকানের জন্য আমরা স্থানীয় ডেটাবেস বেছে নিয়েছি।": ["ডেটাবেস"],
    "கடைக்கு உள்ளூர் தரவுத்தளம் தேர்வு செய்யப்பட்டது": ["தரவுத்தளம்"],
    "İzmir şubesindeki yazıcı KAPALI kalacak.": ["izmir", "İZMİR", "kapalı", "YAZICI", "yazici"],
    "ร้านค้าใช้ฐานข้อมูลในเครื่องเพราะไม่มีเครือข่าย": ["ฐานข้อมูล"],
    unicodedata.normalize("NFD", "Le café garde une réserve hors ligne."): ["réserve", "cafe"],
    "Die Straße ist für Lieferungen gesperrt.": ["STRASSE", "Straße"],
    "اخترنا قَاعِدَة محلية للمتجر": ["قاعدة"],
    "Η ΑΠΟΘΗΚΗ μένει κλειστή.": ["αποθήκη"],
}


def test_words_are_found_in_every_script(key):
    for number, said in enumerate(SAID):
        save(record(f"s{number}", [said], {}, project=key))
    for said, queries in SAID.items():
        assert {query: [hit.statement for hit in recovery.search(query).results] for query in queries} == {
            query: [said] for query in queries
        }
        assert all(terms(query) and terms(query) <= terms(said) for query in queries)
