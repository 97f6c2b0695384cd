"""What a worker does with pieces of files. It imports no table library, so that it starts quickly."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field

from lumiscout.mining.documents import Document, find_doi
from lumiscout.mining.reading import read_text
from lumiscout.mining.sources import Piece, explain


@dataclass
class PieceResult:
    """What one piece held. Records are numbered from 0 within the piece."""

    file: str
    whole: bool
    left_out: Sequence[str]
    keys: array = field(default_factory=lambda: array("Q"))
    off_topic: bytearray = field(default_factory=bytearray)
    names: dict[int, tuple[str, str, str]] = field(default_factory=dict)
    """The DOI, identifier and title of each record that has findings or is off topic."""
    mentions: list[tuple] = field(default_factory=list)
    values: list[tuple] = field(default_factory=list)
    """Like the mentions, each after its record's number."""
    problems: list[tuple[int, str]] = field(default_factory=list)
    """The records that could not be read, each with the reason."""
    error: str = ""
    """Why the piece could not be read to its end."""


def _read_piece(piece: Piece, topic_filter: bool) -> PieceResult:
    found = PieceResult(piece.file, piece.whole, piece.left_out)
    documents = list[Document]()
    try:
        documents.extend(piece.read(piece.content))  # keeps the records that come before an error
    except MemoryError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        found.error = explain(error)
    for record, document in enumerate(documents):
        text = document.text
        if not text.strip():  # it keeps its number, but is no paper
            document = Document(problem=document.problem or "it has no title, abstract or text")
        if document.problem:
            found.problems.append((record, document.problem))
        off_topic = topic_filter and document.off_topic
        found.keys.extend(document.keys())
        found.off_topic.append(off_topic)
        mentions, values = ([], []) if off_topic else read_text(text)
        if off_topic or mentions or values:
            found.names[record] = (find_doi(document.doi), document.identifier, document.heading)
        found.mentions += [(record, *mention) for mention in mentions]
        found.values += [(record, *value) for value in values]
    return found


def read_pieces(task: tuple[list[tuple[int, Piece]], bool]) -> list[tuple[int, PieceResult]]:
    """Read numbered pieces, with or without the topic filter."""
    numbered, topic_filter = task
    return [(number, _read_piece(piece, topic_filter)) for number, piece in numbered]
