// The requests that have gone unanswered for a while, so that one notice can tell of them all.
import { useEffect, useState } from "preact/hooks";

const PATIENCE_MS = 5000;

/** `again` asks anew, if that is safe. */
interface Overdue {
  again?: () => void;
}

const overdue = new Set<Overdue>();
const news = new EventTarget();
const tell = (): boolean => news.dispatchEvent(new Event("change"));

export function watched<T>(work: Promise<T>, again?: () => void): Promise<T> {
  const request = { again };
  const timer = setTimeout(() => overdue.add(request) && tell(), PATIENCE_MS);
  return work.finally(() => {
    clearTimeout(timer);
    if (overdue.delete(request)) tell();
  });
}

export function useOverdue(): Overdue[] {
  const [requests, setRequests] = useState([...overdue]);
  useEffect(() => {
    const update = (): void => setRequests([...overdue]);
    news.addEventListener("change", update);
    return () => news.removeEventListener("change", update);
  }, []);
  return requests;
}
