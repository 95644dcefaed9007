# /// script
# requires-python = ">=3.10"
# dependencies = ["cbor2>=6.3,<7", "cryptography>=44,<52", "rfc3161-client>=1.0.9,<2"]
# ///
"""Check Council bundles against stages 1 to 4 of the record's format (docs/record.md).

Of the blocks' fields, only those of the root, receipts, manifests, annex, statements and proofs
are checked.
The process is not checked, nor are the lifecycle's rules beyond those on the format page.
"""

import argparse
import base64
import hashlib
import json
import math
import os
import re
import stat
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timezone
from itertools import pairwise
from typing import Any, NamedTuple

import cbor2
from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from rfc3161_client import VerificationError, VerifierBuilder, decode_timestamp_response

RAW = bytes.fromhex("01551220")
DAG_CBOR = bytes.fromhex("01711220")
BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
MAX_INTEGER = 2**53 - 1
# Decoding takes many times a block's size in memory, so a block past these limits is refused.
MAX_DEPTH = 64
MAX_CBOR_BYTES = 8 * 2**20
MAX_DETAILS = 10
SCOPE = "The process is not checked: this shows what was signed, not that the council ran properly."
MAY_FOLLOW = {
    "draft": {"draft", "in_progress"},
    "in_progress": {"in_progress", "blocked", "exhausted", "complete"},
    "blocked": {"blocked", "in_progress"},
    "exhausted": {"exhausted", "in_progress"},
    "complete": set(),
}
NEWEST = {"bundle": 2, "manifest": 2, "receipt": 1}
ANNEX = ("council-annex/1", 1)
NO_KEY = "No key was given, so anyone could have made this bundle. Pass --key."
SET_WHEN = {"blocker": "blocked", "exhaustion": "exhausted", "ruling": "complete"}

Blocks = dict[bytes, memoryview]
Map = dict[str, Any]


class Witness(NamedTuple):
    name: str
    key: bytes


class Trust(NamedTuple):
    """What an auditor brings from outside the bundle."""

    keys: list[str]
    head: bytes | None
    witnesses: list[Witness]
    roots: list[list[x509.Certificate]]


@dataclass
class Report:
    findings: list[tuple[str, str]] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    facts: list[tuple[str, str]] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

    def add(self, finding: str, detail: str) -> None:
        self.counts[finding] += 1
        if self.counts[finding] <= MAX_DETAILS:
            self.findings.append((finding, detail))
        elif self.counts[finding] == MAX_DETAILS + 1:
            self.findings.append((finding, "there are more, which are not listed"))

    def too_new(self, name: str, checked: str) -> None:
        self.unchecked.append(
            f"The record is of the format {name}, which is newer than this verifier knows, "
            f"so it is unchecked but for {checked}. Upgrade the verifier to check it."
        )


# Identifiers


def read_varint(data: memoryview, at: int) -> tuple[int, int]:
    """Return the unsigned LEB128 at an offset, and the offset after it."""
    value = 0
    for i, byte in enumerate(data[at : at + 9]):
        value |= (byte & 0x7F) << 7 * i
        if byte < 0x80 and (byte or i == 0):
            return value, at + i + 1
        if byte == 0:
            break
    raise ValueError("a length is cut off, too long or not in its shortest form")


def cid_length(data: memoryview) -> int:
    """Measure the CID that begins the data. Any kind is read, so that block_hash can name it."""
    prefix = bytes(data[:4])
    if prefix in (DAG_CBOR, RAW):
        end = 36
    elif prefix.startswith(b"\x12\x20"):  # CIDv0
        end = 34
    elif prefix.startswith(b"\x01"):
        size, at = 0, 1
        for _ in ("codec", "hash function", "digest size"):
            size, at = read_varint(data, at)
        end = at + size
    else:
        raise ValueError("a CID is of no known version")
    if end > len(data):
        raise ValueError("a CID is cut off")
    return end


def cid_text(cid: bytes) -> str:
    return "b" + base64.b32encode(cid[:80]).decode().lower().rstrip("=")


def parse_cid(text: str) -> bytes | None:
    if not re.fullmatch("b[a-z2-7]{58}", text):
        return None
    cid = base64.b32decode(text[1:].upper() + "======")
    return cid if cid[:4] in (DAG_CBOR, RAW) and cid_text(cid) == text else None


def parse_did(text: str) -> bytes | None:
    # ed 01 and 32 bytes always take 47 digits, so a key has one spelling.
    if not re.fullmatch(f"did:key:z[{BASE58}]{{47}}", text):
        return None
    number = 0
    for digit in text[-47:]:
        number = number * 58 + BASE58.index(digit)
    return number.to_bytes(34, "big")[2:] if number >> 256 == 0xED01 else None


# DAG-CBOR


@dataclass(frozen=True, slots=True)
class Link:
    cid: bytes


def read_link(value: object, _immutable: bool) -> Link:
    if type(value) is not bytes or value[:1] != b"\0":
        raise ValueError("a link is not 00 and a CID")
    if cid_length(memoryview(value)[1:]) != len(value) - 1:
        raise ValueError("a link has bytes after its CID")
    return Link(value[1:])


class OnlyLinks(dict[int, Callable[[Any, bool], Any]]):
    """Answers for every tag, or cbor2 would build dates, patterns and cycles from some."""

    def __missing__(self, tag: int) -> Callable[[Any, bool], Any]:
        raise ValueError(f"tag {tag} is not allowed")


def decode(block: memoryview) -> Any:  # noqa: ANN401
    if len(block) > MAX_CBOR_BYTES:
        raise ValueError(f"it is over this verifier's limit of {MAX_CBOR_BYTES} bytes")
    try:
        return cbor2.loads(
            block,
            semantic_decoders=OnlyLinks({42: read_link}),
            max_depth=MAX_DEPTH,
            strict_hashable_types=True,
        )
    except cbor2.CBORDecodeError as error:
        raise ValueError(str(error.__cause__ or error)[:200]) from error


def encode(value: object) -> bytes:
    """Maps keep their order. cbor2's own canonical mode is no use here: it shortens floats."""
    return cbor2.dumps(value, default=lambda out, link: out.encode_semantic(42, b"\0" + link.cid))


def collect_links(values: Iterable[object], links: list[bytes]) -> None:
    """Gather links in their encoded order, and refuse what CBOR allows and DAG-CBOR does not."""
    for value in values:
        if type(value) is int:
            if abs(value) > MAX_INTEGER:
                raise ValueError("an integer is out of range")
        elif type(value) is dict:
            ranks = [(len(key.encode()), key) for key in value if type(key) is str]
            # Python orders text by code point, which is also the order of its UTF-8.
            if len(ranks) != len(value) or ranks != sorted(ranks):
                raise ValueError("map keys are not text, or are out of order")
            collect_links(value.values(), links)
        elif type(value) is list:
            collect_links(value, links)
        elif type(value) is Link:
            links.append(value.cid)
        elif type(value) is float:
            if not math.isfinite(value) or (value.is_integer() and abs(value) <= MAX_INTEGER):
                raise ValueError("a float is not finite, or should be an integer")
        elif value is not None and type(value) not in (str, bytes, bool):
            raise ValueError("a simple value is not false, true or null")


def canonical_links(block: memoryview) -> list[bytes]:
    """Return a block's links, or raise ValueError if it is not canonical."""
    value = decode(block)
    links: list[bytes] = []
    collect_links([value], links)
    # This exposes long forms, indefinite lengths, repeated keys, short floats and trailing bytes.
    if encode(value) != bytes(block):
        raise ValueError("it is not the canonical encoding of its value")
    return links


# Shapes. One is a type, a predicate, [the shape of each item] or {field: shape}.


def fits(value: object, shape: object) -> bool:
    if isinstance(shape, type):
        return type(value) is shape
    if isinstance(shape, list):
        return type(value) is list and all(fits(item, shape[0]) for item in value)
    if isinstance(shape, dict):
        return misfit(value, shape) is None
    return callable(shape) and bool(shape(value))


def misfit(value: object, fields: Map) -> str | None:
    """Say how a value differs from a map of exactly these fields."""
    if type(value) is not dict:
        return "it is not a map"
    for name, shape in fields.items():
        if name not in value or not fits(value[name], shape):
            return f"{name} is missing or malformed"
    return None if len(value) == len(fields) else "it has a field that the format lacks"


def nullable(shape: object) -> Callable[[object], bool]:
    return lambda value: value is None or fits(value, shape)


def one_of(*texts: str) -> Callable[[object], bool]:
    return lambda value: value in texts


def at_least(least: int) -> Callable[[object], bool]:
    return lambda value: type(value) is int and value >= least


def is_word(value: object) -> bool:
    return type(value) is str and re.fullmatch(r"\w[\w-]{0,63}", value, re.ASCII) is not None


def some_meters(value: object) -> bool:
    return type(value) is dict and all(k in METERS and fits(value[k], METERS[k]) for k in value)


COUNT = at_least(0)
METERS: Map = {
    **dict.fromkeys(["rounds", "elapsed_ms", "tool_calls", "tokens"], COUNT),
    **dict.fromkeys(["model_calls", "attempts"], COUNT),
    "cost_micros": nullable(COUNT),
}
HEADER: Map = {"roots": [Link], "version": lambda value: type(value) is int and value == 1}
ROOT_1: Map = {"format": str, "head": Link, "receipts": [Link]}
SIGNATURE: Map = {"key": str, "signature": lambda value: type(value) is bytes and len(value) == 64}
SIGNED: Map = {"format": str, "council_id": str, **SIGNATURE}
RECEIPT: Map = {**SIGNED, "revision": at_least(1), "manifest_id": Link}
SAID: Map = {**SIGNED, "actor": str, "at": COUNT, "note": nullable(str)}
IDENTITY: Map = {"identity": {"issuer": str, "subject": str}}
LEFT_OUT: Map = {"items": [str], "all_written": bool, "blocks": [str]}
ENTRY: Map = {**SAID, "number": at_least(1), "parent": Link, "kind": str}
ENTRY_KINDS: dict[str, Map] = {
    "outcome": {"result": one_of("right", "wrong", "mixed"), "right_option": nullable(str)},
    "review": {"review_at": nullable(str)},
    "note": {},
    "erased": LEFT_OUT,
    "superseded": {"by": is_word, "by_manifest_id": str},
}
ROUND: Map = {
    **dict.fromkeys(["blind", "counted", "superseded"], bool),
    "number": COUNT,
    "kind": str,
    "seats": [str],
    "attempt": nullable(str),
    "epoch": at_least(1),
    "evidence_pack_id": Link,
    "submissions": [Link],
}
EXHAUSTION: Map = {"meter": one_of(*METERS), "needed": COUNT, "suggested": some_meters}
EXHAUSTIONS_2 = [nullable(EXHAUSTION), {**EXHAUSTION, "with_checks": some_meters}]
MANIFEST_1: Map = {
    "format": str,
    "council_id": is_word,
    "status": one_of(*MAY_FOLLOW),
    "protocol": {"name": str, "version": COUNT},
    "follows": nullable(lambda value: type(value) is str and parse_cid(value)),
    "exhaustion": nullable(EXHAUSTION),
    "rounds": [ROUND],
    **dict.fromkeys(["revision", "epoch"], at_least(1)),
    **dict.fromkeys(["created_at", "reworded_in", "tries_since"], COUNT),
    **dict.fromkeys(["archived", "rehearsal"], bool),
    **dict.fromkeys(["budget", "spend"], METERS),
    **dict.fromkeys(["evidence_pack_id", "cause", "brief", "setup", "models", "panel"], Link),
    **dict.fromkeys(["parent_manifest_id", "previous_verdict"], nullable(Link)),
    **dict.fromkeys(["index", "blocker", "ruling"], nullable(Link)),
    **{name: [Link] for name in ["controller_turns", "calls", "dissent", "approvals", "answers"]},
}
MANIFEST_2: Map = {
    **MANIFEST_1,
    "workspace": is_word,
    "acts": [Link],
    "earlier_councils": nullable(Link),
    "checks": [Link],
    "readings": [Link],
    "removed": nullable(Link),
    "skips": [Link],
    "cache": nullable({"read_tokens": COUNT, "written_tokens": COUNT, "saved_micros": int}),
    "exhaustion": lambda value: any(fits(value, shape) for shape in EXHAUSTIONS_2),
}
FORMATS: dict[str, Map] = {
    "council-receipt/1": RECEIPT,
    "council-bundle/1": ROOT_1,
    "council-bundle/2": {**ROOT_1, **{name: [Link] for name in ["annex", "withheld", "proofs"]}},
    "council-withheld/1": {**SAID, **LEFT_OUT, "head": Link},
    "council-proof/1": {
        **dict.fromkeys(["format", "of", "checkpoint", "key"], str),
        "index": COUNT,
        "path": [bytes],
        "timestamps": [bytes],
    },
    "council-manifest/1": MANIFEST_1,
    "council-manifest/2": MANIFEST_2,
}


# Stage 1: the file and its blocks


def read_frame(data: memoryview, at: int) -> tuple[memoryview, int]:
    size, start = read_varint(data, at)
    if start + size > len(data):
        raise ValueError(f"the file ends inside the section at byte {at}")
    return data[start : start + size], start + size


def read_car(data: memoryview) -> tuple[bytes, Blocks, int]:
    """Return the root, the blocks in the file's order, and the number of sections."""
    frame, at = read_frame(data, 0)
    canonical_links(frame)
    header = decode(frame)
    if not fits(header, HEADER) or len(header["roots"]) != 1:
        raise ValueError("the header is not that of a CARv1 with one root")
    blocks: Blocks = {}
    sections = 0
    while at < len(data):
        frame, at = read_frame(data, at)
        split = cid_length(frame)
        blocks.setdefault(bytes(frame[:split]), frame[split:])
        sections += 1
    return header["roots"][0].cid, blocks, sections


def gaps_in(cid: bytes, blocks: Blocks) -> set[bytes]:
    """Return the blocks that a bundle says it leaves out. A damaged statement names none."""
    trial = Report()
    root = load(cid, "bundle", blocks, trial) or {}
    said = [load(link.cid, "withheld", blocks, trial) for link in set(root.get("withheld", []))]
    said += [load_entry(link.cid, blocks, trial) for link in set(root.get("annex", []))]
    named = (parse_cid(text) for one in said if one for text in one.get("blocks", []))
    return set() if trial.findings else set(filter(None, named))


def check_blocks(root: bytes, blocks: Blocks, sections: int, report: Report) -> dict[bytes, str]:
    """Return the finding on each block that has one."""
    failed: dict[bytes, str] = {}

    def fail(cid: bytes, finding: str, why: str) -> None:
        failed[cid] = finding
        report.add(finding, f"{cid_text(cid)} {why}")

    reached: dict[bytes, None] = {}  # A set that keeps its order.
    stack, gaps = [root], gaps_in(root, blocks)
    while stack:
        cid = stack.pop()
        if cid in reached or cid in gaps:
            continue
        reached[cid] = None
        if cid not in blocks:
            fail(cid, "block_missing", "is not in the file")
        elif cid[:4] not in (DAG_CBOR, RAW):
            fail(cid, "block_hash", "is a kind of CID that is not allowed")
        elif hashlib.sha256(blocks[cid]).digest() != cid[4:]:
            fail(cid, "block_hash", "does not match its bytes")
        elif cid[:4] == DAG_CBOR:
            try:
                stack.extend(reversed(canonical_links(blocks[cid])))
            except ValueError as error:
                fail(cid, "block_form", f"is not canonical: {error}")
    # The header and the lengths have one form, so only the choice and order of blocks are left.
    if not report.findings and (sections != len(blocks) or list(blocks) != list(reached)):
        report.add("bundle_format", "blocks are repeated, out of order or not reached by the root")
    return failed


# Stage 2: fields and types


def format_of(cid: bytes, kind: str, blocks: Blocks) -> tuple[str, int] | None:
    """Return the name and the number of a block's format, if it names one of this kind."""
    try:
        name = decode(blocks[cid])["format"] if cid[:4] == DAG_CBOR else ""
        named = re.fullmatch(rf"council-{kind}/([1-9][0-9]{{0,8}})", name)
    except (KeyError, TypeError, ValueError):
        return None
    return (name, int(named[1])) if named else None


def newer_format(cid: bytes, kind: str, blocks: Blocks) -> str | None:
    named = format_of(cid, kind, blocks)
    return named[0] if named and named[1] > NEWEST[kind] else None


def is_kept(cid: bytes, kind: str, blocks: Blocks, report: Report) -> bool:
    if cid not in blocks:
        report.add("block_missing", f"{kind} {cid_text(cid)} is of a kind that cannot be withheld")
    return cid in blocks


def load_entry(cid: bytes, blocks: Blocks, report: Report) -> Map | None:
    if not is_kept(cid, "annex entry", blocks, report):
        return None
    entry: Map = decode(blocks[cid]) if format_of(cid, "annex", blocks) == ANNEX else {}
    own = ENTRY_KINDS.get(str(entry.get("kind")))
    if own is not None and "identity" in entry:
        own = own | IDENTITY
    if problem := "it is of no known kind" if own is None else misfit(entry, ENTRY | own):
        report.add("block_schema", f"annex entry {cid_text(cid)}: {problem}")
        return None
    return entry


def load(cid: bytes, kind: str, blocks: Blocks, report: Report) -> Map | None:
    if not is_kept(cid, kind, blocks, report):
        return None
    named = format_of(cid, kind, blocks)
    fields = FORMATS.get(named[0]) if named else None
    value: Map = decode(blocks[cid]) if fields else {}
    if fields and "actor" in fields and "identity" in value:
        fields = fields | IDENTITY
    if problem := misfit(value, fields) if fields else "it names no format that is known":
        report.add("block_schema", f"{kind} {cid_text(cid)}: {problem}")
        return None
    return value


class Revision(NamedTuple):
    """What later stages need of a manifest, so that a long chain is not held decoded."""

    cid: bytes
    council_id: str
    number: int
    status: str
    filled: tuple[str, ...]
    fixed: tuple[str, str]
    is_final: bool
    pack: bytes


def load_chain(head: Link | None, blocks: Blocks, report: Report) -> list[Revision]:
    """Return the chain, oldest first. It has no cycle, because each link is a checked hash."""
    chain = []
    while head and (m := load(head.cid, "manifest", blocks, report)):
        filled = tuple(name for name in (*SET_WHEN, "dissent") if m[name])
        fixed = (m["format"], m.get("workspace", "default"))
        place, is_final = (
            (m["council_id"], m["revision"]),
            m["status"] == "complete" or m["archived"],
        )
        chain.append(
            Revision(
                head.cid, *place, m["status"], filled, fixed, is_final, m["evidence_pack_id"].cid
            )
        )
        for name in ("cause", "evidence_pack_id"):
            is_kept(m[name].cid, name, blocks, report)
        head = m["parent_manifest_id"]
    return chain[::-1]


# Stage 3: the chain


def check_chain(chain: list[Revision], report: Report) -> None:
    for parent, child in pairwise(chain):
        if parent.number >= child.number:
            report.add("chain_reordered", f"revision {child.number} follows {parent.number}")
    if report.findings:
        return
    for place, revision in enumerate(chain, 1):
        if revision.number != place:
            return report.add("chain_broken", f"revision {place} is not in the chain")
        if revision.council_id != chain[0].council_id:
            return report.add("chain_broken", f"council_id changes at revision {place}")


# Stage 4: the lifecycle and the receipts


def check_lifecycle(chain: list[Revision], report: Report) -> None:
    allowed, before = {"draft"}, "nothing"
    for revision in chain:
        status = revision.status
        where = f"revision {revision.number} is {status}"
        if status not in allowed:
            report.add("illegal_transition", f"{where} after {before}")
        allowed, before = MAY_FOLLOW[status], status
        for name, due in SET_WHEN.items():
            if (name in revision.filled) != (status == due):
                state = "null" if status == due else "set"
                report.add("broken_invariant", f"{where}, but {name} is {state}")
        if "dissent" in revision.filled and status != "complete":
            report.add("broken_invariant", f"{where}, but has dissent")
        if revision.fixed != chain[0].fixed:
            report.add("broken_invariant", f"{where}, and in another format or workspace")


def is_signature(key: bytes, signature: bytes, message: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(key).verify(signature, message)
    except (InvalidSignature, ValueError):
        return False
    return True


def receipt_fault(receipt: Map, council_id: str) -> str | None:
    key = parse_did(receipt["key"])
    if key is None:
        return "has a key that is no Ed25519 did:key"
    if receipt["council_id"] != council_id:
        return "names another council"
    # The receipt is canonical, so its fields are already in order.
    message = encode({name: value for name, value in receipt.items() if name not in SIGNATURE})
    return None if is_signature(key, receipt["signature"], message) else "has a wrong signature"


def check_signature(receipt: Map, council_id: str, keys: list[str], report: Report) -> bool:
    """Check what needs no manifest. Return False if the receipt is bad."""
    where = (
        f"the receipt for revision {receipt['revision']}"
        if "revision" in receipt
        else f"entry {receipt['number']} of the annex"
        if "number" in receipt
        else "the statement of what is withheld"
    )
    if fault := receipt_fault(receipt, council_id):
        report.add("receipt_bad", f"{where} {fault}")
        return False
    if keys and receipt["key"] not in keys:
        report.add("receipt_untrusted", f"{where} was made by {receipt['key']}")
    return True


def check_receipts(
    receipts: list[Map], chain: list[Revision], keys: list[str], report: Report
) -> list[str]:
    """Return the keys that made the receipts that are not bad."""
    pairs = {(revision.number, revision.cid) for revision in chain}
    signers = set()
    for receipt in receipts:
        if not check_signature(receipt, chain[0].council_id, keys, report):
            continue
        signers.add(receipt["key"])
        cid = receipt["manifest_id"].cid
        if (receipt["revision"], cid) not in pairs:
            where = f"the receipt for revision {receipt['revision']}"
            report.add("chain_forked", f"{where} names {cid_text(cid)}, and the chain does not")
    return sorted(signers)


def check_annex(
    entries: list[tuple[bytes, Map]], last: Revision, keys: list[str], report: Report
) -> list[str]:
    """Return the keys that signed its entries."""
    signers, parent, successors = [], last.cid, 0
    for place, (cid, entry) in enumerate(entries, 1):
        if check_signature(entry, last.council_id, keys, report):
            signers.append(entry["key"])
        if (entry["number"], entry["parent"].cid, last.is_final) != (place, parent, True):
            report.add("annex_broken", f"entry {place} does not follow on what is before it")
        if entry["kind"] == "superseded" and (successors := successors + 1) > 1:
            report.add("annex_broken", f"entry {place} names a second successor")
        parent = cid
    return signers


def check_gaps(said: list[Map], last: Revision, keys: list[str], report: Report) -> list[str]:
    """Take the statements and the annex's erasures. Return the keys that signed the statements."""
    signers = []
    for one in said:
        if "head" in one and one["head"].cid != last.cid:
            report.add("receipt_bad", "the statement of what is withheld is for another head")
        elif "head" in one and check_signature(one, last.council_id, keys, report):
            signers.append(one["key"])
        report.unchecked.append(
            f"{', '.join(one['items'])}: {'withheld' if 'head' in one else 'erased'} by "
            f"{one['actor']} ({one['note']}). The hashes and the form of {len(one['blocks'])} "
            "blocks, and of what only they link, could not be checked."
        )
    return signers


def items_left_out(chain: list[Revision], blocks: Blocks) -> set[str]:
    """Return the id of each item of which some version's text is not in the file."""

    def field_of(cid: bytes, name: str, shape: object) -> Any:  # noqa: ANN401
        value = decode(blocks[cid]) if cid in blocks and cid[:4] == DAG_CBOR else None
        return value[name] if type(value) is dict and fits(value.get(name), shape) else None

    packs = {revision.pack for revision in chain}
    items = {link.cid for pack in packs for link in field_of(pack, "items", [Link]) or []}
    texts = ((cid, field_of(cid, "text", Link)) for cid in items)
    return {field_of(cid, "id", str) for cid, text in texts if text and text.cid not in blocks}


def check_named(receipts: list[Map], manifests: list[bytes], report: Report) -> None:
    named = {receipt["manifest_id"].cid for receipt in receipts}
    for cid in manifests:
        if cid not in named:
            report.add("receipt_missing", f"no receipt names the manifest {cid_text(cid)}")


def check_head(found: bytes, given: bytes | None, report: Report) -> None:
    if given is not None and given != found:
        report.add("wrong_head", f"the head is {cid_text(found)}, not {cid_text(given)}")


# The log

NOTE = re.compile(
    r"((\S+)\n(0|[1-9][0-9]{0,14})\n([A-Za-z0-9+/]{43}=)\n)\n((?:\u2014 \S+ [A-Za-z0-9+/=]+\n)+)"
)
ED25519, COSIGNATURE = b"\x01", b"\x04"


def sha256(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def key_id(signer: Witness, kind: bytes) -> bytes:
    return sha256(signer.name.encode(), b"\n", kind, signer.key)[:4]


def parse_witness(text: str) -> Witness | None:
    parts = re.fullmatch(r"([^\s+]+)\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})", text.strip())
    if not parts:
        return None
    typed = base64.b64decode(parts[3])
    witness, kind = Witness(parts[1], typed[1:]), typed[:1]
    is_good = kind in (ED25519, COSIGNATURE) and key_id(witness, kind).hex() == parts[2]
    return witness if is_good else None


def lines_of(note: re.Match[str], signer: Witness, kind: bytes) -> list[bytes]:
    """Return what follows the key's id, in each of the note's lines by that key."""
    found = re.findall(rf"\u2014 {re.escape(signer.name)} ([A-Za-z0-9+/]+)=*\n", note[5])
    lines = [base64.b64decode(text + "==") for text in found if len(text) % 4 != 1]
    return [line[4:] for line in lines if line[:4] == key_id(signer, kind)]


def root_above(leaf: bytes, index: int, size: int, path: list[bytes]) -> bytes | None:
    """Climb from a leaf of an RFC 6962 tree. The last node of a level may have no sibling."""
    siblings, last = iter(path), size - 1
    while last > 0:
        if index % 2 or index < last:
            if (sibling := next(siblings, None)) is None:
                return None
            leaf = sha256(b"\x01", *((sibling, leaf) if index % 2 else (leaf, sibling)))
        index, last = index // 2, last // 2
    return leaf if index == last == 0 and next(siblings, None) is None else None


def proved(proof: Map, entry: str | None) -> re.Match[str] | None:
    """Return the signed checkpoint that the proof leads to from the entry, if it does."""
    note, key = NOTE.fullmatch(proof["checkpoint"]), parse_did(proof["key"])
    if not (note and key and entry) or proof["index"] >= int(note[3]):
        return None
    root = root_above(sha256(b"\0", entry.encode()), proof["index"], int(note[3]), proof["path"])
    lines = lines_of(note, Witness(note[2], key), ED25519)
    is_signed = any(is_signature(key, line, note[1].encode()) for line in lines)
    return note if is_signed and root == base64.b64decode(note[4]) else None


def cosigned_at(note: re.Match[str], witness: Witness) -> list[int]:
    times = ((int.from_bytes(x[:8], "big"), x[8:]) for x in lines_of(note, witness, COSIGNATURE))
    return [
        at + 1
        for at, signature in times
        if at < 1e11
        and is_signature(witness.key, signature, f"cosignature/v1\ntime {at}\n{note[1]}".encode())
    ]


def stamped_at(note: re.Match[str], token: bytes, roots: list[x509.Certificate]) -> list[int]:
    try:
        response = decode_timestamp_response(token)
        VerifierBuilder(roots=roots).build().verify_message(response, note[1].encode())
    except (VerificationError, ValueError):
        return []
    info = response.tst_info
    return [int(info.gen_time.timestamp()) + 1 + ((info.accuracy and info.accuracy.seconds) or 0)]


def check_proofs(proofs: list[Map], entries: dict[str, str], trust: Trust, report: Report) -> None:
    """The entries are by CID: the head's receipt, and then the annex's last entry, if any."""
    times: dict[tuple[str, str], list[int]] = {}
    witnesses = {f"the witness {one.name}": one for one in trust.witnesses}
    roots = {f"an authority under root {n}": one for n, one in enumerate(trust.roots, 1)}
    for proof in proofs:
        if not (note := proved(proof, entries.get(proof["of"]))):
            report.add("proof_bad", "a proof does not lead from its entry to a signed checkpoint")
            continue
        for name, witness in witnesses.items():
            times.setdefault((proof["of"], name), []).extend(cosigned_at(note, witness))
        for name, root in roots.items():
            for token in proof["timestamps"]:
                times.setdefault((proof["of"], name), []).extend(stamped_at(note, token, root))
    for cid, what in zip(entries, ["the head", "the annex"], strict=False):
        for name in [*witnesses, *roots]:
            if seen := times.get((cid, name)):
                when = datetime.fromtimestamp(min(seen), timezone.utc).isoformat()
                report.facts.append((what, f"existed no later than {when}, by the word of {name}"))
            elif what == "the head":
                report.add("unwitnessed", f"no checkpoint that has the head is attested by {name}")


# The whole bundle


def newer_root(cid: bytes, blocks: Blocks, failed: dict[bytes, str], report: Report) -> Map | None:
    """A later format may leave blocks out, but lets none be altered. Return its root, if usable."""
    for block, finding in failed.items():
        if finding == "block_hash" and block[:4] in (DAG_CBOR, RAW):
            report.add(finding, f"{cid_text(block)} does not match its bytes")
    root: Map = decode(blocks[cid])
    shared = {name: root.get(name) for name in ROOT_1}
    return shared if fits(shared, ROOT_1) else None


def verify(data: memoryview, trust: Trust, report: Report) -> None:
    try:
        cid, blocks, sections = read_car(data)
    except ValueError as error:
        return report.add("bundle_format", f"not a readable bundle: {error}")
    first = Report()
    failed = check_blocks(cid, blocks, sections, first)
    if cid not in failed and (name := newer_format(cid, "bundle", blocks)):
        report.too_new(name, "what it shares with the formats before it")
        root = newer_root(cid, blocks, failed, report)
        if root and (report.findings or any(link.cid in failed for link in root["receipts"])):
            return check_head(root["head"].cid, trust.head, report)
    else:
        report.findings, report.counts = first.findings, first.counts
        root = None if report.findings else load(cid, "bundle", blocks, report)
    if root:
        check_content(root, blocks, not failed, trust, report)


def check_content(root: Map, blocks: Blocks, whole: bool, trust: Trust, report: Report) -> None:
    keys, head = trust.keys, trust.head
    # A receipt that is listed many times is read, and its signature checked, only once.
    newer = {link: newer_format(link.cid, "receipt", blocks) for link in set(root["receipts"])}
    links = [link for link in root["receipts"] if not newer[link]]
    receipts = {
        link: receipt
        for link in dict.fromkeys(links)
        if (receipt := load(link.cid, "receipt", blocks, report))
    }
    entries = {link: load_entry(link.cid, blocks, report) for link in set(root.get("annex", []))}
    annex = [(link.cid, entry) for link in root.get("annex", []) if (entry := entries[link])]
    statements, proofs = (
        [
            one
            for link in dict.fromkeys(root.get(name, []))
            if (one := load(link.cid, kind, blocks, report))
        ]
        for name, kind in [("withheld", "withheld"), ("proofs", "proof")]
    )
    # One that cannot be read may be the receipt that seems to be missing.
    if unread := max(filter(None, newer.values()), default=None):
        report.too_new(unread, "what does not rest on those receipts")
    if name := newer_format(root["head"].cid, "manifest", blocks):
        report.too_new(name, "its blocks' hashes and its signatures")
    if report.findings:
        return
    if name or not whole:
        for receipt in receipts.values():
            check_signature(receipt, receipt["council_id"], keys, report)
        check_named(list(receipts.values()), [] if unread else [root["head"].cid], report)
        return check_head(root["head"].cid, head, report)
    chain = load_chain(root["head"], blocks, report)
    if report.findings:
        return
    check_chain(chain, report)
    if report.findings:
        return

    check_lifecycle(chain, report)
    signers = check_receipts(list(receipts.values()), chain, keys, report)
    check_named(list(receipts.values()), [] if unread else [one.cid for one in chain], report)
    if not report.counts["chain_forked"]:
        for first, second in pairwise(receipts[link]["revision"] for link in links):
            if first >= second:
                report.add("chain_reordered", f"the root lists receipt {second} after {first}")
    last = chain[-1]
    erasures = [entry for _, entry in annex if entry["kind"] == "erased"]
    gone = items_left_out(chain, blocks) if erasures or statements else set()
    if any(not one["items"] or set(one["items"]) - gone for one in erasures + statements):
        report.add("statement_false", "a statement names no item, or one that is not left out")
    signers += check_annex(annex, last, keys, report)
    signers = sorted({*signers, *check_gaps(erasures + statements, last, keys, report)})
    check_head(last.cid, head, report)
    report.facts = [
        ("council", last.council_id),
        ("head", cid_text(last.cid)),
        ("revisions", str(len(chain))),
        ("status", last.status),
        *(("annex", f"{entry['kind']}, {cid_text(cid)}") for cid, entry in annex),
        *(("signed by", key) for key in signers),
    ]
    logged = [("receipt", last.number, link.cid) for link in root["receipts"][-1:]]
    logged += [("annex", entry["number"], cid) for cid, entry in annex[-1:]]
    texts = {
        cid_text(cid): f"council-log/1 {kind} {last.council_id} {number} {cid_text(cid)}\n"
        for kind, number, cid in logged
    }
    check_proofs(proofs, texts, trust, report)


# Command line


def printable(text: str) -> str:
    """Escape all but printable ASCII, so that no text can drive the terminal or fake a line."""
    return text.encode("unicode_escape").decode()


def render(path: str, verdict: str, report: Report, as_json: bool) -> str:
    if as_json:
        findings = [{"finding": name, "detail": printable(text)} for name, text in report.findings]
        result = {"file": path, "verdict": verdict, "findings": findings}
        return json.dumps({**result, "unchecked": report.unchecked})
    lines = [f"{path}: {verdict}"]
    lines += [f"  {name}: {text}" for name, text in report.findings + report.facts]
    if verdict == "intact":
        lines += [f"  {reason}" for reason in report.unchecked]
    return "\n".join(map(printable, lines))


def read_file(path: str) -> memoryview:
    # A device or a pipe might never end.
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise OSError(0, "Not a regular file")
    with open(path, "rb") as file:
        return memoryview(file.read())


def main() -> int:
    parser = argparse.ArgumentParser(description="Check Council's signed bundles.", epilog=SCOPE)
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--key", action="append", default=[], metavar="DID", help="a key to trust")
    parser.add_argument("--head", metavar="CID", help="the manifest that must be the latest")
    parser.add_argument(
        "--witness",
        action="append",
        default=[],
        metavar="KEY",
        help="a witness that must have seen it",
    )
    parser.add_argument(
        "--timestamp-root",
        action="append",
        default=[],
        metavar="PEM",
        help="a root that it must be stamped under",
    )
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each file")
    args = parser.parse_intermixed_args()
    for key in args.key:
        if parse_did(key) is None:
            parser.error(f"--key {key!a} is not an Ed25519 key of the form did:key:z6Mk...")
    head = None
    if args.head is not None and (head := parse_cid(args.head)) is None:
        parser.error(f"--head {args.head!a} is not a CID of the form bafyrei...")

    trust = Trust(args.key, head, [], [])
    for text in args.witness:
        trust.witnesses.append(
            parse_witness(text) or parser.error(f"--witness {text!a} is not a key as NAME+ID+KEY")
        )
    for path in args.timestamp_root:
        try:
            trust.roots.append(x509.load_pem_x509_certificates(bytes(read_file(path))))
        except (OSError, ValueError):
            parser.error(f"--timestamp-root {path!a} is not a file of certificates in PEM")

    exits = set()
    for path in args.files:
        report = Report()
        try:
            verify(read_file(path), trust, report)
        except (OSError, MemoryError) as error:
            reason = error.strerror if isinstance(error, OSError) else "Out of memory"
            print(printable(f"{parser.prog}: cannot read {path}: {reason}"), file=sys.stderr)
            exits.add(2)
            continue
        if not args.key:
            report.unchecked.append(NO_KEY)
        verdict = "faulty" if report.findings else "intact" if report.unchecked else "sound"
        exits.add({"sound": 0, "faulty": 1, "intact": 3}[verdict])
        text = render(path, verdict, report, args.json)
        # Without a key, no council id or file name may pass for the best verdict. The escape
        # leaves the value of JSON as it was.
        print(text if args.key else text.replace("sound", r"\u0073ound"))
    print(SCOPE, file=sys.stderr if args.json else sys.stdout)
    return min(exits, key=[2, 1, 3, 0].index)


if __name__ == "__main__":
    sys.exit(main())
