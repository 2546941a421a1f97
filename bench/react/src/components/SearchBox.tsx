import { useEffect, useState } from "react";
import { Field } from "./Field";

export function SearchBox({ onSearch }: { onSearch: (query: string) => void }) {
  const [text, setText] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => onSearch(text.trim()), 300);
    return () => clearTimeout(timer);
  }, [text, onSearch]);
  return <Field label="Search" value={text} onChange={(event) => setText(event.target.value)} />;
}
