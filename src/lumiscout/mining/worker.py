"""What a worker does with pieces of files. It imports no table library, so that it starts quickly."""

from array import array
from dataclasses import dataclass, field

from lumiscout.mining.documents import Document, find_doi
from lumiscout.mining.finder import find_mentions
from lumiscout.mining.sources import Piece, explain


@dataclass
class Harvest:
    """What one piece held. Records are numbered from 0 within the piece."""

    file: str
    whole: bool
    keys: array = field(default_factory=lambda: array("Q"))
    off_topic: bytearray = field(default_factory=bytearray)
    names: dict[int, tuple[str, str]] = field(default_factory=dict)
    """The DOI and identifier of each record that has mentions."""
    mentions: list[tuple[int, str, str, str]] = field(default_factory=list)
    error: str = ""


def _harvest(piece: Piece, topic_filter: bool) -> Harvest:
    found, documents = Harvest(piece.file, piece.whole), list[Document]()
    try:
        documents.extend(piece.read(piece.content))  # keeps the records that come before an error
    except MemoryError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        found.error = explain(error)
    for record, document in enumerate(documents):
        left_out = topic_filter and document.off_topic
        found.keys.extend(document.keys())
        found.off_topic.append(left_out)
        if not left_out and (mentions := find_mentions(document.text)):
            found.names[record] = (find_doi(document.doi), document.identifier)
            found.mentions += [(record, *mention) for mention in dict.fromkeys(mentions)]
    return found


def harvest(task: tuple[list[tuple[int, Piece]], bool]) -> list[tuple[int, Harvest]]:
    """Read numbered pieces, with or without the topic filter."""
    numbered, topic_filter = task
    return [(number, _harvest(piece, topic_filter)) for number, piece in numbered]
