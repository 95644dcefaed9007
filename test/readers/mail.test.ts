import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { FileReader } from "../../readers/process/parent.ts";
import { compoundFile, PNG } from "../support/documents.ts";
import { fixture, read } from "../support/reading.ts";

const base64 = (bytes) => Buffer.from(bytes).toString("base64").replace(/.{76}/g, "$&\r\n");

const attachment = (name, bytes, type = "application/octet-stream") =>
  `Content-Type: ${type}\r\nContent-Disposition: attachment; filename="${name}"\r\nContent-Transfer-Encoding: base64\r\n\r\n${base64(bytes)}`;

const mail = (boundary, ...parts) =>
  [
    `From: Sales <sales@example.com>\r\nSubject: =?utf-8?q?Offre_r=C3=A9duite?=\r\nMIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=${boundary}\r\n`,
    ...parts.map((part) => `--${boundary}\r\n${part}`),
    `--${boundary}--\r\n`,
  ].join("\r\n");

const BODY =
  "Content-Type: text/html; charset=iso-8859-15\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n<p>Now <s>60</s> 5=\r\n2,000 =A4.</p>";

test.each(["a.eml", "a.doc", "a"])(
  "%s: a message has its headers, its body and its attachments",
  async (name) => {
    const file = mail(
      "b",
      BODY,
      attachment("costs.xls", fixture("costs.xls")),
      attachment("scan.png", PNG),
    );
    const { kind, holding, notes } = await read(name, file);
    expect(kind).toBe("mail");
    expect(holding("Subject").text).toBe(
      "From: Sales <sales@example.com>\nSubject: Offre réduite\nAttachments: costs.xls, scan.png",
    );
    expect(holding("Now")).toMatchObject({
      locator: "body, paragraph 1",
      text: "Now ~~60~~ 52,000 €.",
    });
    expect(holding("| Gone | ~~70~~ |").locator).toBe('"Marks", attachment "costs.xls", rows 1-8');
    expect(notes).toContainEqual(expect.stringMatching(/^Not read: "scan.png", which is an image/));
    expect(notes).toContainEqual('In "costs.xls": The sheet "Secret" is hidden, and was read too.');
  },
);

test("a message inside a message is read, down to a depth that is then told of", async () => {
  const nest = (depth) =>
    mail(
      `b${depth}`,
      `Content-Type: text/plain\r\n\r\nLevel ${depth}.`,
      ...(depth < 8 ? [attachment("fwd.eml", nest(depth + 1), "message/rfc822")] : []),
    );
  const { text, notes } = await read("a.eml", nest(0));
  expect(text.match(/Level \d/g).at(-1)).toBe("Level 5");
  expect(notes).toEqual([expect.stringContaining("is inside too many other files")]);
});

test("a mailbox has each of its messages, and one whose HTML is a picture has its text", async () => {
  const picture = mail(
    "c",
    "Content-Type: text/plain\r\n\r\nSee you.",
    "Content-Type: text/html\r\n\r\n<img src=a.png>",
  ).replace("mixed", "alternative");
  const file = [mail("b", BODY), picture]
    .map((one) => `From - Mon Jan 05 09:00:00 2026\r\n${one}`)
    .join("");
  expect((await read("a.eml", file)).text).toMatch(/52,000 €[^]*See you/);
});

test("a text that only opens with headers is no mail", async () => {
  const text = "Title: Locks\nSubject: Plans\nContent-Type: text/x-rst\n\nWe should wait.\n";
  expect(await read("proposal.txt", text)).toMatchObject({ text });
});

const wide = (text) => Buffer.from(text, "utf16le");

const outlook = (streams) =>
  compoundFile({
    "__properties_version1.0": Buffer.alloc(32),
    "__substg1.0_0037001F": wide("Offre réduite"),
    "__substg1.0_0C1A001F": wide("Sales"),
    ...streams,
  });

/** As Outlook stores RTF that it has not compressed. */
function storedRtf(source) {
  const header = Buffer.alloc(16);
  header.writeUInt32LE(source.length + 12, 0);
  header.writeUInt32LE(source.length, 4);
  header.write("MELA", 8);
  return { "__substg1.0_10090102": Buffer.concat([header, Buffer.from(source)]) };
}

test.each([
  ["text", { "__substg1.0_1000001F": wide("Now 52 €.\r\nThanks") }, "Now 52 €.\nThanks"],
  [
    "HTML",
    { "__substg1.0_10130102": iconv.encode("<p>Now <s>60</s> 52 €.", "1252") },
    "Now ~~60~~ 52 €.",
  ],
  [
    "HTML inside RTF",
    storedRtf(
      String.raw`{\rtf1\ansi\ansicpg1252\fromhtml1 {\*\htmltag0 <p>}Now {\*\htmltag0 <s>}60{\*\htmltag0 </s>} 52 \'80.}`,
    ),
    "Now ~~60~~ 52 €.",
  ],
  [
    "RTF",
    storedRtf(String.raw`{\rtf1\ansi\ansicpg1252 Now {\strike 60} 52 \'80.\par}`),
    "Now ~~60~~ 52 €.",
  ],
])("an Outlook message whose body is %s", async (_, body, words) => {
  const folder = "__attach_version1.0_#00000000";
  const file = outlook({
    ...body,
    [`${folder}/__substg1.0_3707001F`]: wide("prices.csv"),
    [`${folder}/__substg1.0_37010102`]: Buffer.from("item,price\nhelp,73\n"),
  });
  const { holding } = await read("a.msg", file);
  expect(holding("Subject").text).toBe(
    "From: Sales\nSubject: Offre réduite\nAttachments: prices.csv",
  );
  expect(holding("Now").text).toBe(words);
  expect(holding("| help | 73 |").locator).toBe('attachment "prices.csv", rows 1-2');
});

test("the reader's process answers for a compound file, whatever the length of its name", async () => {
  const reader = new FileReader(30_000);
  const files = [
    fixture("costs.xls"),
    outlook({}),
    compoundFile({ WordDocument: Buffer.alloc(9) }),
  ];
  const answers = [];
  for (const name of ["a.xls", "ab.xls"])
    for (const bytes of files) answers.push(await reader.read({ name, bytes }));
  reader.close();
  const expected = ["xls", "mail", expect.stringContaining("old Office format")];
  expect(answers.map(({ kind, refused }) => kind ?? refused)).toEqual([...expected, ...expected]);
});

test("an attachment is read in the encoding that it declares, unless that is a mail program's default", async () => {
  const file = mail(
    "b",
    BODY,
    attachment(
      "a.txt",
      iconv.encode("Łódź is open.", "iso-8859-2"),
      "text/plain; charset=iso-8859-2",
    ),
    attachment("b.txt", "Zürich is shut.", "text/plain; charset=us-ascii"),
  );
  expect(await read("a.eml", file)).toMatchObject({
    text: expect.stringMatching(/Łódź is open.*Zürich is shut/s),
    notes: [],
  });
});

test("a message with CR line ends reads as any other", async () => {
  const file = mail("b", BODY);
  expect((await read("a.eml", file.replaceAll("\n", ""))).text).toBe(
    (await read("a.eml", file)).text,
  );
});
