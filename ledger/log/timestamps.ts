// RFC 3161: asking an authority to stamp a digest, and checking its answer.
import { Integer, OctetString } from "asn1js";
import * as pki from "pkijs";
import { sha256 } from "./merkle.ts";

const [SHA_256, KEY_USAGES, TIME_STAMPING, COMMON_NAME] = [
  "2.16.840.1.101.3.4.2.1",
  "2.5.29.37",
  "1.3.6.1.5.5.7.3.8",
  "2.5.4.3",
];

const bufferOf = (bytes: Uint8Array): ArrayBuffer => new Uint8Array(bytes).buffer;

export function requestFor(text: string, nonce: bigint): Uint8Array {
  const messageImprint = new pki.MessageImprint({
    hashAlgorithm: new pki.AlgorithmIdentifier({ algorithmId: SHA_256 }),
    hashedMessage: new OctetString({ valueHex: bufferOf(sha256(text)) }),
  });
  const request = new pki.TimeStampReq({
    version: 1,
    messageImprint,
    certReq: true,
    nonce: Integer.fromBigInt(nonce),
  });
  return new Uint8Array(request.toSchema().toBER());
}

/** It throws unless the answer is a token for this text. Who signed it is yet to be checked. */
export function tokenIn(
  response: Uint8Array,
  text: string,
): { signed: pki.SignedData; info: pki.TSTInfo } {
  const { status, timeStampToken } = pki.TimeStampResp.fromBER(bufferOf(response));
  if (status.status !== pki.PKIStatus.granted || !timeStampToken)
    throw new Error("it grants no token");
  const signed = new pki.SignedData({ schema: timeStampToken.content });
  const { eContentType, eContent } = signed.encapContentInfo;
  if (eContentType !== pki.id_eContentType_TSTInfo || !eContent)
    throw new Error("it is no timestamp");
  const info = pki.TSTInfo.fromBER(eContent.getValue());
  const { hashAlgorithm, hashedMessage } = info.messageImprint;
  if (
    hashAlgorithm.algorithmId !== SHA_256 ||
    !sha256(text).equals(Buffer.from(hashedMessage.getValue()))
  )
    throw new Error("it is for another digest");
  return { signed, info };
}

/** It throws unless the text has at least one, and nothing else that claims to be one. */
export function certificatesIn(pem: string): pki.Certificate[] {
  const all = [...pem.matchAll(/-----BEGIN CERTIFICATE-----([^-]*)-----END/g)];
  if (all.length === 0) throw new Error("it has no certificate in PEM");
  return all.map(([, body = ""]) => pki.Certificate.fromBER(bufferOf(Buffer.from(body, "base64"))));
}

const isAuthority = ({ extensions = [] }: pki.Certificate): boolean =>
  extensions.some(
    ({ extnID, critical, parsedValue }) =>
      extnID === KEY_USAGES &&
      critical &&
      (parsedValue as pki.ExtKeyUsage).keyPurposes.includes(TIME_STAMPING),
  );

/** Who stamped the text and when, to the end of that second and its stated accuracy. It throws why the token is no good. */
export async function stampOn(
  response: Uint8Array,
  text: string,
  roots: string,
): Promise<{ by: string; at: number }> {
  const { signed, info } = tokenIn(response, text);
  const options = {
    signer: 0,
    trustedCerts: certificatesIn(roots),
    data: bufferOf(Buffer.from(text)),
    checkChain: true,
  };
  const { signatureVerified, signerCertificate: signer } = await signed
    .verify({ ...options, extendedMode: true })
    .catch(() => {
      throw new Error("it is not signed under that root");
    });
  if (!signatureVerified || !signer) throw new Error("its signature is wrong");
  if (!isAuthority(signer)) throw new Error("its signer's certificate is not one for timestamps");
  const name = signer.subject.typesAndValues.find(({ type }) => type === COMMON_NAME)?.value
    .valueBlock.value;
  const seconds = Math.floor(info.genTime.getTime() / 1000) + 1 + (info.accuracy?.seconds ?? 0);
  return { by: name ?? "an authority with no name", at: seconds * 1000 };
}
