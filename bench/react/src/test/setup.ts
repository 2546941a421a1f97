import "@testing-library/jest-dom";

// Any warning from React fails the test.
beforeEach(() => {
  jest.spyOn(console, "error").mockImplementation(() => {});
});

afterEach(() => {
  const warnings = [...jest.mocked(console.error).mock.calls];
  jest.restoreAllMocks();
  jest.useRealTimers();
  localStorage.clear();
  expect(warnings).toEqual([]);
});
