/** Perl scripts are bundled as text. */
declare module "*.pl" {
  const text: string;
  export default text;
}
