declare module 'shell-quote/quote.js' {
  export default function quote(argv: readonly string[]): string;
}
