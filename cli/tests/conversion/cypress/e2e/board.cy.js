import Board from "../support/board";

describe("the board", () => {
  beforeEach(() => {
    cy.fixture("bob").then((user) => cy.signIn(user));
    new Board().open().rows.as("rows");
  });

  for (const word of ["footer"]) {
    it(`is filtered by ${word}`, () => {
      cy.get("@rows").should("have.length", 3);
      cy.get("#q").focus().type(`x{selectAll}{del}${word}`).should("have.value", word).and("have.css", "color");
      cy.get("@rows").should(($rows) => {
        expect($rows).to.have.length(1);
        expect($rows.text()).to.include("Fix the " + word);
      });
    });
  }

  it("asserts what is not so", () => {
    cy.title().should("eq", "Dashboard");
  });

  it("shows a stubbed task", () => {
    cy.intercept("GET", "/tasks/*", { body: "Stubbed" });
    cy.contains("Audit pages").click();
    cy.contains("Stubbed");
  });

  it.skip("is not written yet", () => {});
});
