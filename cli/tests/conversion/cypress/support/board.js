export default class Board {
  get rows() {
    return cy.get("#rows > div:visible");
  }

  open() {
    cy.contains("Web").click();
    return this;
  }
}
