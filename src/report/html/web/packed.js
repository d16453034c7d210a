// Reads the texts that page.cpp compressed into the page.

const packedTexts = document.querySelectorAll("script[type='text/packed']");

function unpackedStream(index) {
  const binary = atob(packedTexts[index].textContent);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
}

const unpackBytes = (index) => new Response(unpackedStream(index)).arrayBuffer();
const unpack = async (index) => new TextDecoder().decode(await unpackBytes(index));
