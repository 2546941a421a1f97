import { type ReactNode, useEffect } from "react";
import { createPortal } from "react-dom";
import "./Modal.css";

export function Modal({ onClose, children }: { onClose: () => void; children: ReactNode }) {
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => event.key === "Escape" && onClose();
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, [onClose]);
  return createPortal(
    <div role="dialog" className="modal">
      {children}
    </div>,
    document.body,
  );
}
