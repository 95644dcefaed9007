import type { JSX } from "preact";
import { Said } from "./text.tsx";

/** Each row's first cell is its heading. */
export const Table = ({ head, rows }: { head: string[]; rows: string[][] }): JSX.Element => (
  <div class="wide" tabIndex={0}>
    <table>
      <thead>
        <tr>
          {head.map((cell) => (
            <th scope="col">{cell}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(([name = "", ...cells]) => (
          <tr>
            <th scope="row">
              <Said>{name}</Said>
            </th>
            {cells.map((cell) => (
              <td>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);
